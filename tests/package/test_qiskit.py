"""The package against Qiskit's own arithmetic, backends and samplers."""

import pickle
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from qiskit import QuantumCircuit
from qiskit.primitives import BackendSamplerV2, BaseSamplerV2, StatevectorSampler
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator, noise, primitives
from qiskit_ibm_runtime import SamplerV2
from qiskit_ibm_runtime.fake_provider import FakeFez, FakeManilaV2

import ketboard
from ketboard import Game

BEFORE_CAPTURE = "c3^b4d4 f6-e5"
OBJECTS = {
    "aer": AerSimulator,
    "basic": BasicSimulator,
    "fake": FakeManilaV2,
    "generic": lambda: GenericBackendV2(3, seed=1),
    "statevector sampler": lambda: StatevectorSampler(seed=1),
    "aer sampler": lambda: primitives.SamplerV2(seed=1),
    "backend sampler": lambda: BackendSamplerV2(
        backend=AerSimulator(), options={"seed_simulator": 1}
    ),
    "wrapped sampler": lambda: ketboard.Free(Wrapping(StatevectorSampler(seed=1))),
    "runtime sampler on aer": lambda: SamplerV2(AerSimulator()),
    "runtime sampler": lambda: SamplerV2(FakeManilaV2(), {"simulator": {"seed_simulator": 1}}),
}


class Wrapping(BaseSamplerV2):
    def __init__(self, inner):
        self._inner = inner

    def run(self, pubs, *, shots=None):
        return self._inner.run(pubs, shots=shots)


def odds_of(circuit):
    read = {
        step.clbits[0]._index: step.qubits[0] for step in circuit.data if step.name == "measure"
    }
    bare = circuit.remove_final_measurements(inplace=False)
    return Statevector(bare).probabilities_dict([read[bit]._index for bit in range(len(read))])


@pytest.mark.parametrize("name", ["checkers", "split-chess", "paired-chess", "cloud-chess"])
@pytest.mark.parametrize("mode", ["literal", "faithful", "compact"])
def test_qiskit_finds_each_circuits_odds(name, mode):
    games = [Game(name, seed=seed).play_out(max_moves=10) for seed in range(10)]
    readouts = [own for game in games for own in game.circuits(mode=mode) if own.qubits < 13]
    assert len(readouts) > 2
    for readout in readouts:
        found = Counter()
        for bits, chance in odds_of(readout.to_qiskit()).items():
            found[readout.outcomes.get(bits)] += chance
        assert found.pop(None, 0) < 1e-9 and found == pytest.approx(readout.odds, abs=1e-9)


def test_the_whole_position_is_one_circuit_with_a_bit_for_each_square():
    game = Game("checkers", "c3^b4d4 h6-g5 g3^f4h4", fen="W:Wc3,g3:Bh6,h8")
    circuit, odds = game.circuit(), odds_of(game.to_qiskit())
    assert len(game.circuits()) == 2 and game.qasm() == circuit.qasm()
    for bit, square in enumerate(circuit.bits):
        chance = sum(chance for bits, chance in odds.items() if bits[-1 - bit] == "1")
        assert chance == pytest.approx(game.squares[square])
    assert Game("checkers").to_qiskit().size() == 0


@pytest.mark.parametrize("device", ["ibm_fez", "iqm_garnet"])
def test_a_circuit_for_a_device_has_only_its_gates(device):
    circuit = Game("checkers", "c3^b4d4 h6-g5 b4d4^c5").to_qiskit(device=device)
    steps = [step for step in circuit.data if step.name not in ("barrier", "measure")]
    assert all(step.is_standard_gate() for step in steps) and circuit.count_ops()["barrier"] == 1
    if device == "ibm_fez":
        target = FakeFez().target
        places = [(step.name, tuple(qubit._index for qubit in step.qubits)) for step in steps]
        assert all(target.instruction_supported(*place) for place in places)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", OBJECTS)
def test_any_backend_or_sampler_decides_fairly_whatever_its_own_seed(kind):
    game = Game("checkers", BEFORE_CAPTURE, backend=OBJECTS[kind]())
    outcomes = [game.copy(seed=seed).play("d4xf6") for seed in range(16)]
    assert set(outcomes) == {"d4xf6@b4", "d4xf6@d4"}
    assert [game.copy(seed=seed).play("d4xf6") for seed in range(6)] == outcomes[:6]
    game.play("d4xf6")
    (measured,) = game.measurements
    assert measured["backend"].startswith("qiskit:object:")
    assert measured.get("origin") == ("unverified" if "wrapped" in kind else None)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "kind", [kind for kind in OBJECTS if kind not in ("fake", "generic", "runtime sampler")]
)
def test_the_circuits_of_one_job_have_luck_of_their_own(kind):
    game = Game("cloud-chess", start="double960", backend=OBJECTS[kind](), seed=1)
    _, white, black, *_ = game.play("deal").split("@")
    assert white != black


def test_threads_that_share_a_sampler_leave_it_and_their_seeds_as_they_were():
    sampler, before = StatevectorSampler(seed=5), sys.stdout

    def capture(seed):
        return Game("checkers", BEFORE_CAPTURE, seed=seed, backend=sampler).play("d4xf6")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(capture, range(40))) == list(map(capture, range(40)))
    assert sampler.seed == 5 and sys.stdout is before


class Rigged(BaseSamplerV2):
    """Answers with the bits that it is told to, and is no simulator that ketboard knows."""

    def __init__(self, ones):
        self.ones = ones

    def run(self, pubs, *, shots=None):
        if isinstance(self.ones, BaseException):
            raise self.ones
        circuit = QuantumCircuit(2, 2)
        for qubit in self.ones:
            circuit.x(qubit)
        circuit.measure([0, 1], [0, 1])
        return StatevectorSampler().run([circuit], shots=shots)


def test_the_objects_bitstring_is_what_decides_and_a_game_waits_for_a_valid_one():
    sampler = Rigged([])
    game = Game("checkers", BEFORE_CAPTURE, backend=ketboard.Free(sampler))
    (readout,) = game.circuits("d4xf6")
    with pytest.raises(ketboard.NoValidShot):
        game.play("d4xf6")
    with pytest.raises(ketboard.InputError, match=r"`resume\(\)`"):
        game.play("a3-b4")
    for failure, error in (
        (OSError("down"), ketboard.BackendError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ):
        sampler.ones = failure
        with pytest.raises(error):
            game.resume()
    sampler.ones = [1]
    game = pickle.loads(pickle.dumps(game))
    game.resume()
    (measured,) = game.measurements
    assert game.moves[-1] == f"d4xf6@{readout.outcomes['10']}" and measured["rejected"] >= 32
    assert measured["origin"] == "unverified"


class Hiding(BaseSamplerV2):
    """Reaches its processor in a way that nobody can see."""

    def __init__(self):
        self.sent = []

    def run(self, pubs, *, shots=None):
        self.sent.append(pubs)
        return StatevectorSampler().run(pubs, shots=shots)


class Forwarding(AerSimulator):
    """A simulator by descent alone."""

    def __init__(self):
        super().__init__()
        self.sent = []

    def run(self, circuits, **options):
        self.sent.append(circuits)
        return AerSimulator().run(circuits, **options)


@pytest.mark.parametrize("kind", [Hiding, Forwarding])
def test_an_unknown_object_is_paid_unless_said_to_be_free_and_a_budget_always_holds(kind):
    def captures(backend, budget=None):
        game = Game("checkers", BEFORE_CAPTURE, backend=backend, budget=budget)
        for _ in range(3):
            game.copy().play("d4xf6")

    own = kind()
    for call in (
        lambda: captures(own),
        lambda: ketboard.run("qubit q;", own),
        lambda: ketboard.compare("qubit q;", own),
        lambda: ketboard.experiment("checkers", 1, backend=own),
    ):
        with pytest.raises(ketboard.InputError, match="ketboard.Free"):
            call()
    assert len(own.sent) == 0
    for backend in (own, ketboard.Free(own)):
        with pytest.raises(ketboard.InputError, match="`jobs` is 2"):
            captures(backend, ketboard.Budget(jobs=2))
    assert len(own.sent) == 4
    captures(ketboard.Free(own))
    assert len(own.sent) == 7


def test_a_paid_sampler_with_a_fixed_seed_still_decides_fairly():
    seeded = StatevectorSampler(seed=1)
    game = Game("checkers", BEFORE_CAPTURE, backend=Wrapping(seeded), budget=ketboard.Budget())
    outcomes = set()
    # The budget of 50 jobs ends this if the luck never changes.
    while len(outcomes) < 2:
        outcomes.add(game.copy().play("d4xf6"))
    assert seeded.seed == 1


def test_compare_and_experiments_run_the_callers_own_noise_model():
    model = noise.NoiseModel()
    model.add_all_qubit_readout_error([[0.9, 0.1], [0.1, 0.9]])
    backends = ["sim", AerSimulator(), AerSimulator(noise_model=model)]
    report = ketboard.compare(Game("checkers", "c3^b4d4"), backends, shots=20_000, seed=1)
    invalid = {own["backend"]: own["invalid"] for own in report["backends"]}
    # Just one of the two bits is misread.
    assert invalid == {
        "sim": 0,
        "qiskit:object:aer_simulator": 0,
        "qiskit:object:aer_simulator-2": pytest.approx(2 * 0.9 * 0.1, abs=0.01),
    }
    (cell,) = ketboard.experiment("checkers", 12, size=6, backend=backends[2], seed=1)["cells"]
    assert cell["rejected_shots"] > 0


def test_compare_takes_a_quantum_circuit():
    bell = QuantumCircuit(2)
    bell.h(0)
    bell.cx(0, 1)
    bell.measure_all()
    (backend,) = ketboard.compare(bell, "qiskit:aer")["backends"]
    assert set(backend["circuits"][0]["counts"]) == {"00", "11"}
