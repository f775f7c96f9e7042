"""`World`, against Qiskit's statevector."""

import pickle
import random

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit.library import CXGate, PhaseGate, RYGate, XGate, iSwapGate
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, Statevector, random_unitary
from qiskit_aer import AerSimulator

from ketboard import InputError, World

CELLS = list("abcde")
ISWAP, HALF = Operator(iSwapGate()), Operator(iSwapGate().power(0.5))
SWAP = Operator(np.eye(4)[[0, 2, 1, 3]])
MOST_CAPTURES = 2


class Reference:
    """A qubit for each cell, and two more for each capture."""

    def __init__(self):
        self.state = Statevector.from_int(0, 2 ** (len(CELLS) + 2 * MOST_CAPTURES))
        self.ancillas = len(CELLS)

    def apply(self, gate, qubits, controls):
        matrix = Operator(gate).data
        for on in controls.values():
            blocks = [np.eye(len(matrix)), matrix][:: 1 if on else -1]
            matrix = np.kron(np.diag([1, 0]), blocks[0]) + np.kron(np.diag([0, 1]), blocks[1])
        self.state = self.state.evolve(Operator(matrix), [*qubits, *controls])

    def odds(self, cells):
        chances = self.state.probabilities([CELLS.index(cell) for cell in cells])
        ways = [
            tuple("piece" if number >> bit & 1 else None for bit in range(len(cells)))
            for number in range(len(chances))
        ]
        return {way: chance for way, chance in zip(ways, chances, strict=True) if chance > 1e-12}

    def observe(self, cell, kind):
        numbers = np.arange(self.state.dim)
        data = self.state.data * ((numbers >> CELLS.index(cell) & 1) == bool(kind))
        self.state = Statevector(data / np.linalg.norm(data))


def step(world, reference, chooser):
    """Does one random thing to both."""
    names = chooser.sample(CELLS, 4)
    a, b, c, d = map(CELLS.index, names)
    when = {names[3]: chooser.choice(["piece", None])} if chooser.random() < 0.3 else {}
    controls = {d: bool(when[names[3]])} if when else {}
    angle, seed = chooser.uniform(-3, 3), chooser.randrange(10**6)
    width = chooser.randint(1, 3)
    name = chooser.choice(OPERATIONS)
    gates = []
    if name == "place" and world.chances()[names[0]] == 0:
        world.place(names[0], when=when)
        gates = [(XGate(), [a])]
    elif name == "move":
        world.move(*names[:2], when=when)
        gates = [(ISWAP, [a, b])]
    elif name == "split":
        world.split(*names[:3], when=when)
        gates = [(HALF, [a, b]), (ISWAP, [a, c])]
    elif name == "merge":
        world.merge(*names[:3], when=when)
        gates = [(ISWAP.adjoint(), [a, c]), (HALF.adjoint(), [b, c])]
    elif name == "phase":
        world.phase(names[0], angle, when=when)
        gates = [(PhaseGate(angle), [a])]
    elif name == "named":
        world.apply(f"ry({angle})", names[0], when=when)
        world.apply("CX", names[:2], when=when)
        gates = [(RYGate(angle), [a]), (CXGate(), [a, b])]
    elif name == "matrix":
        gates = [(random_unitary(2**width, seed), [a, b, c][:width])]
        world.apply(gates[0][0], names[:width], when=when)
    elif name == "program":
        text = qasm3.dumps(random_circuit(width, 2, seed=seed))
        world.apply(text, names[:width], when=when)
        gates = [(qasm3.loads(text), [a, b, c][:width])]
    elif name == "capture" and reference.ancillas < reference.state.num_qubits:
        world.capture(*names[:2], when=when)
        attacks, taken = reference.ancillas, reference.ancillas + 1
        reference.ancillas += 2
        reference.apply(CXGate(), [a, attacks], controls)
        gates, controls = [(SWAP, [b, taken]), (SWAP, [a, b])], {attacks: True}
    elif name == "measure":
        for cell, kind in world.measure(*names[:width]).items():
            reference.observe(cell, kind)
    for gate, qubits in gates:
        reference.apply(gate, qubits, controls)


OPERATIONS = ["place", "place", "move", "split", "split", "merge", "merge", "phase", "capture"]
OPERATIONS += ["named", "matrix", "program", "measure"]


def decoded(readout):
    circuit = readout.to_qiskit()
    read = {
        circuit.find_bit(own.clbits[0]).index: circuit.find_bit(own.qubits[0]).index
        for own in circuit.data
        if own.name == "measure"
    }
    state = Statevector(circuit.remove_final_measurements(inplace=False))
    odds = {}
    for bits, chance in state.probabilities_dict([read[bit] for bit in sorted(read)]).items():
        if chance > 1e-12:
            name = readout.outcomes[bits]
            odds[name] = odds.get(name, 0) + chance
    return odds


def likely(odds):
    return {way: chance for way, chance in odds.items() if chance > 1e-12}


@pytest.mark.parametrize("seed", range(0, 40, 10))
def test_random_operations_agree_with_qiskit_and_so_do_their_circuits(seed):
    circuits = 0
    for own in range(seed, seed + 10):
        world, reference, chooser = World(CELLS, seed=own), Reference(), random.Random(own)
        for number in range(24):
            step(world, reference, chooser)
            assert likely(world.odds()) == pytest.approx(reference.odds(CELLS), abs=1e-9), own
            if number % 4 == 3:
                mode = ["literal", "faithful", "compact"][number % 3]
                readout = world.circuit(*chooser.sample(CELLS, 2), mode=mode)
                if readout.qubits <= 12 and readout.depth < 300:
                    assert decoded(readout) == pytest.approx(likely(readout.odds), abs=1e-9)
                    circuits += 1
    assert circuits > 40


def test_a_matrix_can_have_a_level_for_each_kind():
    world = World(["a", "b"], ["red", "blue"])
    first, second = random_unitary(3, 1).data, random_unitary(9, 2).data
    world.apply(first, "b")
    world.apply(second, ["a", "b"])
    state = second @ np.kron(first[:, 0], [1, 0, 0])
    levels = [None, "red", "blue"]
    expected = {(levels[n % 3], levels[n // 3]): abs(own) ** 2 for n, own in enumerate(state)}
    assert world.odds() == pytest.approx(expected)


def split(**settings):
    world = World(["hand", "left", "right", "home"], **settings)
    world.place("hand")
    world.split("hand", "left", "right")
    return world


@pytest.mark.parametrize("backend", ["sim", "noisy:iqm_garnet", AerSimulator()])
def test_a_backends_bitstring_decides_fairly(backend):
    world, found = split(backend=backend, seed=1), 0
    for _ in range(40):
        left = world.measure("left")["left"]
        assert world.chances()["right"] == (0 if left else 1)
        (measured,) = world.measurements
        assert world.copy().measurements == [measured] and measured["moves_run"] == [2]
        world.undo()
        assert world.circuit("left").outcomes[measured["bitstring"]] == measured["outcome"]
        found += bool(left)
    assert 11 <= found <= 29


def test_it_copies_saves_and_draws_itself(tmp_path):
    world = split(seed=3)
    assert len({world.copy().measure("left")["left"] for _ in range(9)}) == 1
    assert len({world.copy(seed=seed).measure("left")["left"] for seed in range(9)}) == 2
    world.save(tmp_path / "world.json")
    for again in World.load(tmp_path / "world.json"), pickle.loads(pickle.dumps(world)):
        again.merge("left", "right", "home")
        assert again.chances() == {"hand": 0, "left": 0, "right": 0, "home": 1}
    assert "barrier" in again.circuit("home").qasm() and "50%" in str(world)
    assert "&lt;b&gt;" in World([["<b>", None]])._repr_svg_()
    assert isinstance(world.circuit(device="ibm_fez").to_qiskit(), QuantumCircuit)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda world: world.apply([[1, 1], [1, 1]], "left"), "not unitary"),
        (lambda world: world.apply([1, 0], "left"), "rows of a matrix"),
        (lambda world: world.measure("lefty"), "no cell `lefty`.*left"),
        (lambda world: world.move("left", "home", when={"right": "pea"}), "no kind `pea`"),
        (lambda world: World("abc"), "list of names"),
        (lambda world: World([1, 2]), "strings"),
        (lambda world: World(["a", "a"]), "named twice"),
    ],
)
def test_bad_input_changes_nothing(call, cause):
    world = split()
    with pytest.raises(InputError, match=cause):
        call(world)
    assert world.odds() == split().odds()
