// Generated from the server's Rust types. To update: UPDATE_TYPES=1 cargo test --lib typescript

/**
 * What a seat can do to its game.
 */
export type Action = { "action": "play", move: string, at: number, } | { "action": "undo", side?: Side, revision?: number, } | { "action": "draw" } | { "action": "resign" } | { "action": "accept", proposal: Proposal, } | { "action": "decline" } | { "action": "measure", backend: string, mode: Mode, };

/**
 * The names of the two agents.
 */
export type Agents = {
/**
 * White's.
 */
white: string | null,
/**
 * Black's.
 */
black: string | null, };

export type Alert = "none" | "threat" | "check";

export type Alerts = { white: Alert, black: Alert, };

export type Amplitude = {
/**
 * The wires that are 1 in this term.
 */
ones: Array<number>, re: number, im: number,
/**
 * Such as `i/√2`.
 */
exact: string, };

/**
 * `{"format": 1, "lesson": "split", "seed": 1, "student": "Ada", "answers": {"2": "c3^b4d4"}}`
 */
export type Answers = { format: number, lesson: string, seed: number, student: string,
/**
 * Text, by step number. Whoever edits the file may leave the quotes off a number.
 */
answers: Record<string, string | number>, };

export type BackendReport = { backend: string,
/**
 * When its shots came.
 */
date: string | null, origin: Origin, recompiled: boolean, device: string | null, correction: string | null, twin_of?: string, noise_scale?: Fit, fringe?: Fringe, jobs: Array<JobNote>, circuits: Array<CircuitReport>, points?: Array<PointReport>, shots: number, invalid: number, invalid_interval: [number, number], tvd: number, tvd_interval: [number, number], hellinger_fidelity: number, hellinger_fidelity_interval: [number, number], tvd_filtered: number | null, tvd_filtered_interval: [number, number] | null, tvd_corrected: number | null, tvd_corrected_interval: [number, number] | null, shot_noise: number, shot_noise_95: number, pure_noise: { invalid: number, tvd: number, hellinger_fidelity: number, tvd_filtered: number, }, tells_from_noise: boolean, };

/**
 * A basis state or a measured result. As in Qiskit, bit 0 is written rightmost.
 */
export type Bits = string;

/**
 * The cells of a board that names them itself.
 */
export type CellLayout = {
/**
 * Their names, by rank and then by file. Rank 0 is at the top, and an empty name is a gap.
 */
rows: Array<Array<string>>,
/**
 * The kind of piece that each letter stands for.
 */
kinds: { [key in string]: string }, };

/**
 * Which of a position's circuits.
 */
export type CircuitChoice = { mode?: Mode,
/**
 * A built-in one.
 */
device?: string,
/**
 * Instead of the position's, that of a move's measurement: the move's number, and which, from 0.
 */
measurement?: [number, number],
/**
 * Or else that of the first measurement that this move would make.
 */
next?: string,
/**
 * In a game whose pieces have names.
 */
piece?: string,
/**
 * Draw only the moves of the piece that may be on this square.
 */
square?: string,
/**
 * Draw only the moves from the first number to the second.
 */
moves?: [number, number],
/**
 * Draw the gates of a prepared state.
 */
open?: boolean, };

export type CircuitReport = { title: string, qubits: number, two_qubit_gates: number, physical_qubits: Array<number> | null, counts: { [key in Bits]: number }, outcomes: { [key in string]: string }, odds: { [key in string]: number }, budget: Array<Expected>, shots: number, invalid: number, invalid_interval: [number, number], tvd: number, tvd_interval: [number, number], hellinger_fidelity: number, hellinger_fidelity_interval: [number, number], tvd_filtered: number | null, tvd_filtered_interval: [number, number] | null, tvd_corrected: number | null, tvd_corrected_interval: [number, number] | null, shot_noise: number, shot_noise_95: number, pure_noise: { invalid: number, tvd: number, hellinger_fidelity: number, tvd_filtered: number, }, tells_from_noise: boolean, };

/**
 * The state partway through a circuit.
 */
export type CircuitState = {
/**
 * The likeliest terms.
 */
terms: Array<Amplitude>,
/**
 * How many terms there are in all.
 */
count: number,
/**
 * The name of each wire, and the chance that it is 1.
 */
wires: Array<string>, chances: Array<number>, };

export type Cloud = { name: string, kind: string, chances: { [key in string]: number }, bits: number, };

/**
 * How far each backend is from the exact odds, and from the others.
 */
export type ComparisonReport = { title: string, mode: Mode, seed: number, version: string, backends: Array<BackendReport>, pairs: Array<Pair>, };

/**
 * Asks for a program's statements, and for its state.
 */
export type ComposeRequest = { qasm: string,
/**
 * The wires that start as 1.
 */
ones: Array<number>,
/**
 * How many statements have acted, if not all.
 */
done: number | null, };

/**
 * A program as the composer draws it.
 */
export type Composition = {
/**
 * As statements name them.
 */
wires: Array<string>, statements: Array<Statement>, state: CircuitState,
/**
 * Whether a measurement or a reset kept the state from going as far as was asked.
 */
is_stopped: boolean, };

/**
 * A control as a student is shown it.
 */
export type ControlView = { name: string, label: string, } & ({ "kind": "switch", value: boolean, } | { "kind": "number", value: number, min: number, max: number, });

export type DisplacedGhost = { board: string, piece: string, square: string, };

/**
 * A board, with each uncertain piece's phase and what it is entangled with.
 */
export type DrawnBoard = { size: number, pieces: Array<DrawnPiece>, notes: Array<string>,
/**
 * That of a game of one's own.
 */
layout: CellLayout | null, };

/**
 * A circuit's diagram, its OpenQASM and its size.
 */
export type DrawnCircuit = { diagram: Layout, qasm: string, qubits: number, depth: number, two_qubit_gates: number,
/**
 * Only a circuit that is compiled for a device has one.
 */
error_free_chance: number | null,
/**
 * Only a position's circuit has one.
 */
mode?: Mode,
/**
 * For one that decides: the moves that it runs, what it prepares, and its expected bias.
 */
cut: string | null,
/**
 * The uncertain squares that it reads, and the numbers of the moves that it runs.
 */
squares: Array<string>, moves: Array<number>, };

export type DrawnPiece = { phase?: number,
/**
 * Other squares' chances if this piece is really there. It is null for a named piece.
 */
given?: Record<string, number> | null, square: string,
/**
 * From 0.
 */
file: number,
/**
 * From 0.
 */
rank: number,
/**
 * Whose it is.
 */
side: Side,
/**
 * Its picture, which a front end colours for its side.
 */
glyph: string,
/**
 * Tells both its kind and its side, for when there is no colour.
 */
letter: string,
/**
 * The probability that it is here.
 */
chance: number,
/**
 * Whether it is drawn as uncertain.
 */
quantum: boolean,
/**
 * What to show in place of its chance, such as the board that it is on.
 */
mark?: string,
/**
 * What tells it from others of its letter that may be on its square.
 */
name?: string, };

/**
 * The raw distance that the noise model expects from one source alone, or from `all`.
 */
export type Expected = { source: string, tvd: number, };

/**
 * What a run of an experiment showed.
 *
 * ```json
 * {"backend": "sim", "origin": "simulated", "circuits": ["OPENQASM 3.0;…"],
 *  "figures": [{"label": "S", "value": 2.81, "error": 0.04,
 *               "reference": 2.0, "reference_label": "classical limit"}],
 *  "table": {"columns": ["Alice", "Bob", "…"], "rows": [["0°", "45°", "…"]]},
 *  "conclusion": "…", "finding": "violation", "passed": true, "answer": "…"}
 * ```
 */
export type ExperimentReport = {
/**
 * The backend that ran it.
 */
backend: string,
/**
 * What kind of thing took the shots.
 */
origin: Origin,
/**
 * As the protocol wrote them, before any compiling for a device.
 */
circuits: Array<string>,
/**
 * Whether that is what the step asks for.
 */
passed: boolean,
/**
 * The text to judge, and to keep as the step's answer.
 */
answer: string, figures: Array<Figure>, table: ResultTable, conclusion: string, finding: string, };

/**
 * Runs a step's experiment.
 */
export type ExperimentRequest = { backend: string, controls: Record<string, string | number | boolean>, };

/**
 * An input on which a program goes wrong. The first wire is the rightmost bit.
 */
export type FailingInput = { wires: Array<string>, input: Array<KetTerm>, expected: Array<KetTerm>, obtained: Array<KetTerm>, };

/**
 * A fault in a program. It counts characters, from 1, and stays within one line.
 */
export type Fault = { line: number, column: number, length: number, message: string, };

export type Figure = { label: string, value: number,
/**
 * One standard error.
 */
error: number, reference: number, reference_label: string, };

export type Fit = { value: number,
/**
 * At 95%.
 */
interval: [number, number], };

/**
 * The least-squares curve `mean + cos·cos φ + sin·sin φ` through the raw shares that arrived.
 */
export type Fringe = { mean: number, cos: number, sin: number,
/**
 * (highest − lowest)/(highest + lowest) of that curve: 1 if perfect, 0 for coin flips. Shot
 * noise can take it past 1.
 */
visibility: Fit, };

/**
 * What only some games have. Each game's page in the manual describes its fields.
 */
export type GameFields = { clouds?: Array<Cloud>, suspects?: { [key in string]: HiddenPiece }, cards?: { [key in string]: SquareOdds }, tries?: { [key in string]: number }, refused?: Array<string>, report?: TurnReport, method?: string, uncertain?: number, bits?: number, taken?: Array<string>, lost?: Array<string>, lead?: number, alerts?: Alerts, displaced?: DisplacedGhost | null, };

/**
 * A game as one seat sees it.
 */
export type GameState = {
/**
 * It rises with each change.
 */
version: number,
/**
 * The server's clock, in milliseconds.
 */
now: number,
/**
 * The sides that this seat plays.
 */
sides: Array<Side>,
/**
 * Whether this seat made the game.
 */
maker: boolean,
/**
 * Whether the two sides are people with a link each.
 */
apart: boolean,
/**
 * The watchers' key.
 */
watch: string,
/**
 * Only the maker is told of these.
 */
invitations: Array<OpenSeat>, offer: Offer | null,
/**
 * It changes whenever moves may have been taken back.
 */
revision: number,
/**
 * Whether this seat has a move to take back.
 */
can_undo: boolean, agents: Agents, backend: string | null, mode: Mode,
/**
 * There is one while a move waits for its measurement, or if the rules have failed an agent.
 */
job: JobStatus | null, view: PositionView, };

/**
 * A row of the gate table.
 */
export type GateKind = { name: string, symbol: string, qubits: number, angles: number,
/**
 * What a program must have for other tools to read the gate. It may be empty.
 */
definition: string, };

/**
 * The move's text, its tool, and its squares with a space between them.
 */
export type Gesture = [string, Tool, string];

/**
 * Columns under one caption.
 */
export type Group = { caption: string, columns: Array<Array<Item>>, };

export type HiddenPiece = { possibilities: { [key in string]: number }, bits: number, };

/**
 * All that an invitation shows until it is taken.
 */
export type Invitation = { version: number,
/**
 * The game's name.
 */
invitation: string, sides: Array<Side>, };

/**
 * One operation: its marks, by row.
 */
export type Item = {
/**
 * How many gates have acted once it has, if it is a gate.
 */
gate: number | null, marks: Array<[number, Mark]>, };

export type JobNote = { key: string, id: string | null, started: string, finished: string,
/**
 * Shots that the provider marked as spoiled, which the counts leave out.
 */
spoiled: number, };

/**
 * What has become of the measurement that a move waits for.
 */
export type JobStatus = { "stage": "starting" } | { "stage": "waiting", status: string, since: number, } | { "stage": "stuck", reason: string, };

/**
 * One basis state and its amplitude.
 */
export type KetTerm = { bits: string, re: number, im: number,
/**
 * The amplitude, rounded for reading.
 */
text: string, };

/**
 * Runs the noise lab on a position.
 */
export type LabRequest = { position: Position, backends: Array<string>, shots: number,
/**
 * Multiplies the errors of the noisy simulators.
 */
scale: number, mode?: Mode, };

/**
 * A comparison's figures, and its report as a page.
 */
export type LabResult = { report: ComparisonReport, html: string,
/**
 * For each circuit, what its outcomes mean.
 */
meanings: Array<{ [key in string]: string }>, };

/**
 * A circuit in rows and columns. As JSON, it lets a front end paint the circuit itself.
 */
export type Layout = { title: string, wires: Array<string>, groups: Array<Group>,
/**
 * What to print below it.
 */
notes: Array<string>,
/**
 * How many gates the circuit has, shown or not.
 */
gates: number, };

/**
 * A lesson as one student sees it, with no answers.
 *
 * ```json
 * {"id": "split", "title": "Split", "summary": "…", "seed": 1,
 *  "steps": [{"number": 1, "html": "<p>…</p>",
 *             "position": {"game": "checkers", "options": {"level": "3"}, "moves": ["c3^b4d4"]},
 *             "qasm": null, "task": {"kind": "number"}}],
 *  "download": {"format": 1, "lesson": "split", "seed": 1, "student": "", "answers": {}}}
 * ```
 *
 * `position`, `qasm` and `task` may be null. `docs/lessons.md` has the shapes of tasks.
 */
export type LessonView = { id: string, title: string, summary: string, seed: number, steps: Array<StepView>, download: Answers, };

/**
 * `{"id": "split", "title": "Split", "summary": "…", "steps": 4}`
 */
export type Listing = { id: string, title: string, summary: string, steps: number, };

/**
 * A game that a visitor has brought. The dialog suggests its seats and its backend, as far as they are on offer.
 */
export type LoadedGame = { setup: Setup, turn: Side,
/**
 * Whether it is a saved game, which has options of its own, and not move text.
 */
is_record: boolean, agents: Agents, backend: string | null, mode: Mode, };

/**
 * What an operation shows on one wire.
 */
export type Mark = { "kind": "gate", "with": [string, string] } | { "kind": "control", "with": boolean } | { "kind": "flip" } | { "kind": "swap" } | { "kind": "measure", "with": string } | { "kind": "fence" } | { "kind": "state", "with": string };

/**
 * One of a move's measurements, and how it came out.
 */
export type MeasurementView = {
/**
 * Its place among the outcomes, unless the measurement still waits.
 */
outcome: number | null,
/**
 * The backend that decided it.
 */
credit: string | null,
/**
 * The invalid shots before the one that decided.
 */
rejected: number,
/**
 * The shot that decided.
 */
bitstring: Bits | null,
/**
 * The name of each bit.
 */
bits: Array<string>, mode: Mode,
/**
 * The moves that ran as gates, what was prepared directly, and the expected bias.
 */
cut: string | null, question: string, outcomes: Array<Outcome>, };

/**
 * All that a visitor can choose from.
 */
export type Menu = { games: Array<MenuGame>, backends: Array<MenuBackend>, devices: Array<string>, most_shots: number,
/**
 * The largest values that this server takes for some options.
 */
option_limits: { [key in string]: number }, };

export type MenuBackend = { name: string, paid: boolean, };

export type MenuGame = {
/**
 * The name and label of each agent that can play it.
 */
agents: Array<[string, string]>,
/**
 * Whether one side must not see the true board.
 */
secret: boolean,
/**
 * As typed on the command line and stored in records.
 */
name: string,
/**
 * The game in one line.
 */
summary: string,
/**
 * Sample moves, and what they mean.
 */
notation: Array<[string, string]>,
/**
 * The options that it can be started with.
 */
options: Array<OptionSpec>, };

/**
 * How a position becomes a circuit. All three give the same odds.
 */
export type Mode = "literal" | "faithful" | "compact";

/**
 * The board that a move leads to or, if it measures, the first questions and their odds.
 */
export type MovePreview = { board: DrawnBoard | null, questions: Array<Question>, };

/**
 * Starts a game. Each side is `human` for someone at this screen, `guest` for someone with a link,
 * or an agent.
 */
export type NewGameRequest = { white: string, black: string, backend: string, mode?: Mode, game: string, options?: Options, moves?: Array<string>,
/**
 * As in a saved game. The page only passes them on.
 */
measurements?: unknown[],
/**
 * Likewise.
 */
evidence?: unknown,
/**
 * Likewise.
 */
ended_by_players?: unknown,
/**
 * Likewise.
 */
forfeit?: unknown, };

/**
 * What one player has proposed, and waits for the other to accept.
 */
export type Offer = { side: Side, proposal: Proposal, };

/**
 * A seat that has not been taken, and the key that takes it.
 */
export type OpenSeat = { side: Side, key: string, };

/**
 * One option that a game offers.
 */
export type OptionSpec = {
/**
 * Its name, in lower case.
 */
name: string,
/**
 * Its value if it is not set.
 */
default: string,
/**
 * What it does, in a sentence.
 */
meaning: string,
/**
 * All its values, if they are few.
 */
choices: Array<string>, };

/**
 * The values of some options, as text.
 */
export type Options = { [key in string]: string };

/**
 * What kind of thing shots come from.
 */
export type Origin = "simulated" | "device" | "unverified" | "mock" | "imported";

/**
 * One way that a measurement can come out.
 */
export type Outcome = {
/**
 * As in move text, without the `@`.
 */
name: string,
/**
 * Its exact chance.
 */
chance: number,
/**
 * What it means for the game, in plain words.
 */
meaning: string,
/**
 * Which of the circuit's squares it leaves occupied.
 */
occupied: Array<string>,
/**
 * The name or letter of the piece on each of those, where a square may hold several.
 */
pieces?: Array<string>, };

export type Pair = { backends: [string, string],
/**
 * The mean over the circuits.
 */
tvd: number,
/**
 * Pearson's test of homogeneity, summed over the circuits.
 */
chi_square: number, degrees_of_freedom: number,
/**
 * There is none if the shots are too few to test, or all alike.
 */
p_value: number | null, };

export type PointReport = { label: string, x: number,
/**
 * The mean over its circuits, as its figures are.
 */
two_qubit_gates: number, shots: number, invalid: number, invalid_interval: [number, number], tvd: number, tvd_interval: [number, number], hellinger_fidelity: number, hellinger_fidelity_interval: [number, number], tvd_filtered: number | null, tvd_filtered_interval: [number, number] | null, tvd_corrected: number | null, tvd_corrected_interval: [number, number] | null, shot_noise: number, shot_noise_95: number, pure_noise: { invalid: number, tvd: number, hellinger_fidelity: number, tvd_filtered: number, }, tells_from_noise: boolean, };

/**
 * A game on this server, after `at` moves or as it stands, or else any list of moves.
 */
export type Position = { key: string, at?: number, } | Setup;

/**
 * Asks one thing about a position.
 */
export type PositionRequest = { position: Position, } & ({ "for": "view" } | { "for": "hint" } | { "for": "obstacle", square: string, } | { "for": "preview", move: string, } | { "for": "measurements", number: number, } | { "for": "circuits", choice: CircuitChoice, } | { "for": "amplitudes", choice: CircuitChoice, part: number, done: number, });

/**
 * A position as one side may know it.
 */
export type PositionView = { game: string, options: Options, moves: Array<string>,
/**
 * Who made each move.
 */
movers: Array<Side>,
/**
 * What each move did, in words. Only a game as it stands has them.
 */
stories: Array<string>,
/**
 * The chance that the side to move is in check.
 */
check: number,
/**
 * What the side to move must do, if a rule leaves it only a few moves.
 */
duty: string | null,
/**
 * The move that waits for its measurement.
 */
pending: string | null, turn: Side, status: Status,
/**
 * Why the game has ended.
 */
ending: string | null,
/**
 * The side that a person takes by default.
 */
player: Side,
/**
 * Whether the true moves stay on the server.
 */
secret: boolean,
/**
 * Whether the board is drawn as a side that cannot see it all knows it.
 */
blind: boolean, board: DrawnBoard,
/**
 * The moves that the viewer can make now.
 */
gestures: Array<Gesture>, fields: GameFields, };

/**
 * Asks for a program's diagram or, with `done`, for its state after that many gates.
 */
export type ProgramRequest = { qasm: string, done?: number, };

export type Proposal = "undo" | "draw";

/**
 * What a measurement asks, and the odds of its answers.
 */
export type Question = { question: string, outcomes: Array<Outcome>, };

export type ResultTable = { columns: Array<string>, rows: Array<Array<string>>, };

/**
 * Runs a program on one of the server's backends.
 */
export type RunRequest = { qasm: string, backend: string, controls: Record<string, string | number | boolean>, };

/**
 * The key that opens one seat of a game.
 */
export type SeatKey = { key: string, };

/**
 * A position, by the moves that lead to it.
 */
export type Setup = { game: string, options?: Options, moves?: Array<string>,
/**
 * As in a saved game. The page only passes them on.
 */
measurements?: unknown[],
/**
 * Likewise.
 */
evidence?: unknown,
/**
 * Likewise.
 */
ended_by_players?: unknown,
/**
 * Likewise.
 */
forfeit?: unknown, };

/**
 * One of the two players.
 */
export type Side = "white" | "black";

export type SquareOdds = { chances: { [key in string]: number }, if_occupied: { [key in string]: number }, };

/**
 * What a key shows.
 */
export type StateReply = GameState | Invitation;

/**
 * A statement that acts on qubits.
 */
export type Statement = {
/**
 * Where it is in the text, counted as JavaScript does.
 */
start: number, end: number,
/**
 * What it shows on each wire. Those of one gate are its controls, and then its targets.
 */
marks: Array<[number, Mark]>,
/**
 * There is one if it is a single gate, which the page can write again.
 */
gate: WrittenGate | null, is_measurement: boolean, };

/**
 * Whether a game has ended, and how.
 */
export type Status = "ongoing" | "white" | "black" | "draw";

export type StepPosition = { game: string, options: Options,
/**
 * Canonical, with all their outcomes.
 */
moves: Array<string>, };

export type StepView = { number: number, html: string, position: StepPosition | null, qasm: string | null, task: TaskView | null, };

/**
 * The answer to a poll.
 */
export type TaskReply<T> = { task: string, status: string, } | { result: T, };

/**
 * What a student is shown of a task.
 */
export type TaskView = { "kind": "move", most_moves: number, } | { "kind": "choice", options: Array<string>,
/**
 * The same with their maths set.
 */
options_html: Array<string>, } | { "kind": "number" } | { "kind": "program", starter: string, wires: Array<string>, inputs: Array<Bits> | null, gates: Array<string> | null, most_gates: number | null, } | { "kind": "experiment", backend: string, controls: Array<ControlView>, };

/**
 * A kind of move, which says what its squares mean.
 */
export type Tool = "move" | "split" | "merge" | "pair" | "collapse";

export type TurnReport = { moved: string | null, check: boolean, gained: Array<string>, lost: Array<string>, };

/**
 * Whether an answer passes, and why.
 *
 * ```json
 * {"passed": false, "message": "…", "remark": "…",
 *  "marks": [{"line": 9, "column": 1, "length": 8, "message": "…"}],
 *  "failing": {"wires": ["c3", "d4"],
 *              "input":    [{"bits": "01", "re": 1.0, "im": 0.0, "text": "1"}],
 *              "expected": [{"bits": "10", "re": 0.0, "im": 1.0, "text": "i"}],
 *              "obtained": [{"bits": "01", "re": 1.0, "im": 0.0, "text": "1"}]}}
 * ```
 *
 * All text is plain, but for `remark_html`. `failing` may be null.
 */
export type Verdict = {
/**
 * Whether the answer is right.
 */
passed: boolean,
/**
 * What is right or wrong with it.
 */
message: string,
/**
 * The lesson's hint after a wrong answer, or its explanation after a right one.
 */
remark: string,
/**
 * The same as HTML, with its maths set.
 */
remark_html: string,
/**
 * The faults in a program.
 */
marks: Array<Fault>,
/**
 * An input on which a program goes wrong.
 */
failing: FailingInput | null, };

export type WrittenGate = { name: string, angles: string, targets: Array<number>, controls: Array<[number, boolean]>, };
