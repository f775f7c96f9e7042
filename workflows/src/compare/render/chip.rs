//! Where on a device a circuit runs.

use std::f64::consts::TAU;

use ketboard_circuits::{Circuit, Coupling, Device};
use ketboard_support::text::{markup, quote};

use crate::report::plot::{self, INVALID, Svg, colour, label};

const WIDTH: f64 = 410.0;
const MARGIN: f64 = 24.0;

/// Each qubit's place, within the unit square's width. Without positions they stand in a ring.
fn places(device: &Device) -> Vec<[f64; 2]> {
    let in_ring = |index: usize| (TAU * index as f64 / device.qubits.len() as f64).sin_cos().into();
    let given: Option<Vec<[f64; 2]>> = device.qubits.iter().map(|qubit| qubit.position).collect();
    let places = given.unwrap_or_else(|| (0..device.qubits.len()).map(in_ring).collect());
    let least =
        [0, 1].map(|axis| places.iter().map(|place| place[axis]).fold(f64::INFINITY, f64::min));
    let span = places
        .iter()
        .flat_map(|place| [place[0] - least[0], place[1] - least[1]])
        .fold(1e-9, f64::max);
    places.iter().map(|place| [0, 1].map(|axis| (place[axis] - least[axis]) / span)).collect()
}

pub fn chip(device: &Device, circuit: &Circuit, series: usize) -> Svg {
    let side = (device.qubits.len() as f64).sqrt().mul_add(22.0, 100.0).min(WIDTH - 2.0 * MARGIN);
    let places: Vec<[f64; 2]> =
        places(device).into_iter().map(|place| place.map(|part| MARGIN + part * side)).collect();
    let link = |[a, b]: [usize; 2], paint: &str| {
        format!(
            r#"<path d="M{:.1} {:.1}L{:.1} {:.1}" {paint}/>"#,
            places[a][0], places[a][1], places[b][0], places[b][1]
        )
    };
    let faint = if device.couplings.len() > 4 * device.qubits.len() {
        r##"stroke="#e5e7eb" stroke-width="0.4""##
    } else {
        r##"stroke="#d1d5db" stroke-width="2""##
    };
    let broken = format!(r#"stroke="{INVALID}" stroke-width="2.5" stroke-dasharray="3 2""#);
    let mut body: String = device
        .couplings
        .iter()
        .map(|coupling| link(coupling.qubits, if coupling.is_broken() { &broken } else { faint }))
        .collect();
    let used = |coupling: &&Coupling| {
        circuit
            .gates()
            .any(|gate| coupling.qubits.iter().all(|&end| gate.qubits().any(|qubit| qubit == end)))
    };
    let bold = format!(r#"stroke="{}" stroke-width="5""#, colour(series));
    body.extend(device.couplings.iter().filter(used).map(|coupling| link(coupling.qubits, &bold)));
    let active = circuit.active_qubits();
    for (qubit, &[x, y]) in places.iter().enumerate() {
        let is_active = active.contains(&qubit);
        let radius = if is_active { 11 } else { 3 };
        let ink = if is_active {
            colour(series)
        } else if device.qubits[qubit].is_broken() {
            INVALID
        } else {
            "#9ca3af"
        };
        let name = quote(circuit.qubits.get(qubit).map_or("", String::as_str));
        body += &format!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{ink}"><title>{qubit} {}</title></circle>"#,
            markup(&name)
        );
        if is_active {
            body += &label(
                x,
                y + 3.5,
                r##"text-anchor="middle" font-size="10" font-weight="bold" fill="#fff" pointer-events="none""##,
                &qubit.to_string(),
            );
        }
    }
    let height = places.iter().map(|place| place[1]).fold(0.0, f64::max) + MARGIN;
    plot::document(
        side + 2.0 * MARGIN,
        height,
        &format!("The qubits used on {}", device.name),
        &body,
    )
}
