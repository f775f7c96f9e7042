//! A circuit that is built by hand, and wrongly, gets the same error from all that takes one.

use ketboard_backends::{Program, noise, sim};
use ketboard_circuits::{
    Applied, Branch, Circuit, Device, Duration, Instruction, Kind, Op,
    compile::{Mode, Target, compile, compile_program},
    draw,
    qasm::{self, Version},
};
use proptest::prelude::*;

use crate::random::{config, empty_branch};

fn bell_pair() -> Circuit {
    let mut circuit = Circuit::new("a Bell pair");
    let a = circuit.add_qubit("a");
    let b = circuit.add_qubit("b");
    circuit.push(Applied::new(Kind::H, &[a]));
    circuit.push(Applied::cx(a, b));
    circuit.measure_all();
    circuit
}

/// The error of each function that takes a circuit, if it gives one.
fn errors(circuit: &Circuit) -> Vec<Option<String>> {
    fn error<T>(result: Result<T, impl ToString>) -> Option<String> {
        result.err().map(|error| error.to_string())
    }
    let device = Device::built_in("iqm_garnet").unwrap();
    let target = Target::new(&device, None);
    // These cannot fail, and must not panic.
    circuit.active_qubits();
    circuit.depth();
    circuit.named_registers();
    device.error_free_chance(circuit);
    vec![
        error(circuit.validate()),
        error(circuit.cnot_count()),
        error(compile(circuit, Mode::Literal, None)),
        error(compile(circuit, Mode::Faithful, None)),
        error(compile_program(circuit, Mode::Faithful, target)),
        error(qasm::write(circuit, Version::Three)),
        error(draw::text(circuit, 80)),
        error(draw::svg([circuit], 800)),
        error(draw::latex([circuit])),
        error(sim::odds(circuit)),
        error(sim::exact(circuit, 16)),
        error(Program::of(circuit)),
    ]
}

#[track_caller]
fn assert_refused(circuit: &Circuit, message: &str) {
    for error in errors(circuit) {
        assert_eq!(error.as_deref(), Some(message));
    }
    assert_eq!(qasm::write(circuit, Version::Two).unwrap_err().to_string(), message);
    let device = Device::built_in("iqm_garnet").unwrap();
    let noisy = noise::odds(circuit, &device, &Default::default(), None);
    assert_eq!(noisy.unwrap_err().to_string(), message);
}

fn inside_if(op: Op) -> Op {
    let then = vec![Instruction { op, step: None }];
    Op::If(Box::new(Branch { then, ..empty_branch(2, "c[0]") }))
}

#[test]
fn a_bell_pair_is_accepted() {
    assert!(errors(&bell_pair()).iter().all(Option::is_none));
    let odds = sim::odds(&bell_pair()).unwrap();
    assert_eq!(Vec::from_iter(odds.keys().map(ToString::to_string)), ["00", "11"]);
}

#[test]
fn a_bad_operation_is_refused_with_its_place_and_cause() {
    let cases: Vec<(Op, &str)> = vec![
        (Applied::new(Kind::X, &[2]).into(), "there is no qubit 2 among its 2 qubits"),
        (Applied::cx(7, 0).into(), "there is no qubit 7 among its 2 qubits"),
        (Op::Reset(2), "there is no qubit 2 among its 2 qubits"),
        (Op::Measure { qubit: 0, bit: 2 }, "there is no bit 2 among its 2 bits"),
        (Applied::cx(1, 1).into(), "qubit 1 is repeated"),
        (Applied::new(Kind::Swap, &[0, 0]).into(), "qubit 0 is repeated"),
        (Op::Fence(vec![0, 1, 0]), "qubit 0 is repeated"),
        (Op::Fence(Vec::new()), "a fence has no qubits"),
        (Applied::new(Kind::H, &[]).into(), "`h` takes 1 target, not 0"),
        (Applied::new(Kind::X, &[0, 1]).into(), "`x` takes 1 target, not 2"),
        (Applied::new(Kind::Swap, &[0]).into(), "`swap` takes 2 targets, not 1"),
        (Applied::new(Kind::Rx, &[0]).into(), "`rx` takes 1 angle, not 0"),
        (Applied::new(Kind::H.with(&[1.0]), &[0]).into(), "`h` takes 0 angles, not 1"),
        (Applied::new(Kind::U.with(&[1.0; 4]), &[0]).into(), "`U` takes 3 angles, not 4"),
        (
            Applied::new(Kind::Rz.with(&[f64::NAN]), &[0]).into(),
            "an angle of `rz` is NaN, not a finite number",
        ),
        (Op::Delay(0, Duration::Ticks(-1.0)), "a delay cannot last -1"),
        (Op::Delay(0, Duration::Seconds(f64::INFINITY)), "a delay cannot last inf"),
        (Op::If(Box::new(empty_branch(3, "c[2]"))), "there is no bit 2 among its 2 bits"),
    ];
    for (op, cause) in cases {
        for op in [op.clone(), inside_if(op)] {
            let mut circuit = bell_pair();
            circuit.push(op);
            assert_refused(&circuit, &format!("the circuit is invalid at instruction 4: {cause}"));
        }
    }
}

#[test]
fn bad_measurements_registers_and_phases_are_refused() {
    let mut circuit = bell_pair();
    circuit.measure([5]);
    assert_refused(
        &circuit,
        "the circuit is invalid at instruction 4: there is no qubit 5 among its 2 qubits",
    );

    let mut circuit = bell_pair();
    circuit.push(Op::If(Box::new(empty_branch(2, "c == 1"))));
    circuit.measure([0]);
    assert_refused(
        &circuit,
        "the circuit is invalid at instruction 4: bits 0 to 1 are not one register",
    );

    let mut circuit = bell_pair();
    circuit.registers = vec![2, 1];
    assert_refused(&circuit, "the circuit is invalid: its registers hold 3 bits, but it has 2");

    let mut circuit = bell_pair();
    circuit.phase = f64::NAN;
    assert_refused(
        &circuit,
        "the circuit is invalid: its global phase is NaN, not a finite number",
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let mut circuit = bell_pair();
    circuit.push((0..300).fold(Op::Reset(0), |op, _| inside_if(op)));
    assert_refused(
        &circuit,
        "the circuit is invalid at instruction 4: `if` is nested more than the limit of 200 deep",
    );
}

/// Mostly right, so that about as many circuits are accepted as refused.
fn careless_op() -> impl Strategy<Value = Op> {
    let index = || prop_oneof![20 => 0..2_usize, 1 => Just(2), 1 => Just(usize::MAX)];
    let angle = prop_oneof![-4.0..4.0, Just(f64::MAX), prop::num::f64::ANY];
    let gate = (
        prop::sample::select(Kind::ALL),
        [index(), index()],
        prop::array::uniform3(angle),
        any::<bool>(),
    )
        .prop_map(|(kind, qubits, angles, is_controlled)| {
            let gate = Applied::new(kind.with(&angles[..kind.angles()]), &qubits[..kind.qubits()]);
            Op::Gate(if is_controlled { gate.when(qubits[1], true) } else { gate })
        });
    prop_oneof![
        4 => gate,
        1 => (index(), index()).prop_map(|(qubit, bit)| Op::Measure { qubit, bit }),
        1 => index().prop_map(Op::Reset),
        1 => prop::collection::vec(index(), 0..3).prop_map(Op::Fence),
        1 => (index(), -1.0..9.0).prop_map(|(qubit, ticks)| Op::Delay(qubit, Duration::Ticks(ticks))),
    ]
}

#[test]
fn all_agree_on_whether_a_circuit_is_valid() {
    let steps = prop::option::of(prop_oneof![Just(0), Just(usize::MAX)]);
    let instructions = prop::collection::vec((careless_op(), steps), 0..4);
    proptest!(config(1000), |(instructions in instructions)| {
        let mut circuit = bell_pair();
        circuit.instructions.clear();
        for (op, step) in instructions {
            circuit.instructions.push(Instruction { op, step });
        }
        let errors = errors(&circuit);
        prop_assert!(errors.iter().all(|error| *error == errors[0]), "{errors:?}");
    });
}
