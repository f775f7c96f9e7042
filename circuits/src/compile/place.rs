//! Puts nodes on a device: routes them, picks the best qubits, and lowers the gates.

use super::{
    CompileError, Savings, Target,
    chip::Chip,
    embed::{self, Site},
    lower::lower,
    node::{Action, Node, Nodes},
    route::{Demand, Meeting, Route, route},
    support::Support,
    tidy::Joiner,
};
use crate::{
    Circuit, Device, Op,
    matrix::Mat4,
    synthesis::{Partial, Patterns},
};

/// How many differently shaped routes of equal cost compete on error.
const SHAPES: usize = 3;

/// The circuit in CNOTs and one-qubit gates on sites, and the physical qubit of each site.
pub fn place(
    source: &Circuit,
    nodes: Nodes,
    target: Target,
    optimise: bool,
    savings: &mut Savings,
) -> Result<(Circuit, Vec<usize>), CompileError> {
    let chip = Chip::new(target)?;
    let demands = demands(&nodes, optimise);
    let routes = routes(&chip, nodes.labels.len(), &demands, target.qubits.is_some())?;
    let mut best: Option<(Circuit, Vec<usize>)> = None;
    let mut bound = f64::INFINITY;
    let mut shapes = Vec::new();
    for route in routes.iter().take(if demands.len() < 50 { 32 } else { 1 }) {
        let shape = shape(route);
        if shapes.len() == SHAPES || shapes.contains(&shape) {
            continue;
        }
        shapes.push(shape);
        savings.routing = route.cost;
        let (routed, mut qubits) = follow(&chip, &nodes, &demands, route, optimise);
        let circuit = routed.circuit(source);
        match embed::embed(&chip, &embed::sites(&lower(&circuit, chip.device, &qubits)), bound) {
            Some((better_qubits, cost)) => {
                qubits = better_qubits;
                bound = cost;
            }
            None if best.is_some() => continue,
            None => {}
        }
        best = Some((circuit, qubits));
    }
    Ok(best.unwrap_or_default())
}

/// A placed circuit, with each of its sites renamed as its physical qubit.
pub fn on_physical_qubits(mut circuit: Circuit, qubits: &[usize], device: &Device) -> Circuit {
    for instruction in &mut circuit.instructions {
        instruction.op = instruction.op.moved(&|site| qubits[site]);
    }
    let labels = std::mem::replace(&mut circuit.qubits, vec![String::new(); device.qubits.len()]);
    for (label, &qubit) in labels.into_iter().zip(qubits) {
        circuit.qubits[qubit] = label;
    }
    circuit.physical = true;
    circuit
}

fn demands(nodes: &Nodes, optimise: bool) -> Vec<Demand> {
    let mut support = Support::new(nodes.labels.len());
    let mut demands = Vec::new();
    for Node { action, .. } in &nodes.list {
        if let Some(wires) = action.pair() {
            let costs = match action {
                Action::Block(_, block) if optimise => {
                    let cnots = [*block, block.mirrored()].map(|block| block.circuit().cnots());
                    cnots.map(|own| Some(own - cnots[0].min(cnots[1])))
                }
                _ => [Some(0), None],
            };
            demands.push(Demand {
                wires,
                costs,
                columns: if optimise { support.columns() } else { None },
            });
        }
        if optimise {
            support.pass(action);
        }
    }
    demands
}

/// The cheapest routes found. Effort goes up only while there are added gates to save.
fn routes(
    chip: &Chip,
    wires: usize,
    demands: &[Demand],
    pinned: bool,
) -> Result<Vec<Route>, CompileError> {
    let too_wide = |usable: usize, which| CompileError::TooWide {
        needed: wires,
        usable,
        device: chip.device.name.clone(),
        which,
    };
    if wires > chip.qubits.len() {
        return Err(too_wide(chip.qubits.len(), if pinned { "were pinned" } else { "work" }));
    }
    let mut sites = vec![Site::default(); wires];
    for demand in demands.iter() {
        embed::link(&mut sites, demand.wires);
    }
    let unrouted = || {
        let (qubits, _) = embed::embed(chip, &sites, f64::INFINITY)?;
        let meeting = |demand: &Demand| Meeting {
            at: demand.wires.map(|wire| qubits[wire] as u16),
            ..Meeting::default()
        };
        Some(Route {
            meetings: demands.iter().map(meeting).collect(),
            cost: demands.iter().filter_map(|demand| demand.costs[0]).sum(),
        })
    };
    let connected = chip.largest_component();
    let linked =
        (0..wires).filter(|wire| demands.iter().any(|demand| demand.wires.contains(wire))).count();
    let Some(centre) = chip.roomiest(&connected).filter(|_| linked <= connected.len()) else {
        let which = if pinned { "were pinned and are connected" } else { "work and are connected" };
        return unrouted().map(|route| vec![route]).ok_or_else(|| too_wide(connected.len(), which));
    };
    let widest = (20_000 / (demands.len() + 1)).clamp(2, 96);
    let mut best = route(chip, centre, wires, demands, widest.min(8), usize::MAX);
    if let Some(cost) = best.first().map(|route| route.cost).filter(|&cost| cost > 0) {
        let better = match unrouted().filter(|route| route.cost < cost) {
            Some(route) => vec![route],
            None if widest > 8 => route(chip, centre, wires, demands, widest, cost),
            None => Vec::new(),
        };
        best = if better.is_empty() { best } else { better };
    }
    Ok(best)
}

/// How many couplings each qubit of a route uses, which is enough to tell most shapes apart.
fn shape(route: &Route) -> Vec<usize> {
    let pairs = route.meetings.iter().flat_map(|meeting| meeting.swaps.iter().chain([&meeting.at]));
    let mut ends: Vec<[u16; 2]> = pairs.flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
    ends.sort_unstable();
    ends.dedup();
    let mut degrees: Vec<usize> = ends.chunk_by(|a, b| a[0] == b[0]).map(<[_]>::len).collect();
    degrees.sort_unstable();
    degrees
}

/// The qubits that a route uses, and which of those each wire starts on.
fn start(chip: &Chip, wires: usize, demands: &[Demand], route: &Route) -> (Vec<usize>, Vec<usize>) {
    let mut came_from: Vec<usize> = (0..chip.links.len()).collect();
    let mut starts = vec![None; wires];
    let mut used = Vec::new();
    for (demand, meeting) in demands.iter().zip(&route.meetings) {
        for &[a, b] in &meeting.swaps {
            came_from.swap(a.into(), b.into());
        }
        let at = meeting.at.map(usize::from);
        for side in 0..2 {
            starts[demand.wires[side]].get_or_insert(came_from[at[side]]);
        }
        if meeting.mirrored {
            came_from.swap(at[0], at[1]);
        }
        used.extend(
            meeting.swaps.iter().chain([&meeting.at]).flatten().map(|&qubit| usize::from(qubit)),
        );
    }
    used.sort_unstable();
    used.dedup();
    // Wires that meet no other go where the route does not, or failing that among its blanks.
    let mut spare: Vec<usize> =
        chip.qubits.iter().copied().filter(|&qubit| !starts.contains(&Some(qubit))).collect();
    spare.sort_by_key(|qubit| !used.contains(qubit));
    let starts: Vec<usize> =
        starts.into_iter().filter_map(|start| start.or_else(|| spare.pop())).collect();
    used.extend(&starts);
    used.sort_unstable();
    used.dedup();
    let sites = starts.iter().map(|qubit| used.partition_point(|other| other < qubit)).collect();
    (used, sites)
}

/// The nodes with a route's SWAPs in them, on sites; and the qubit that each site stands for.
fn follow(
    chip: &Chip,
    nodes: &Nodes,
    demands: &[Demand],
    route: &Route,
    optimise: bool,
) -> (Nodes, Vec<usize>) {
    let (qubits, mut site_of) = start(chip, nodes.labels.len(), demands, route);
    let mut support = Support::new(site_of.len());
    let mut meetings = route.meetings.iter();
    let mut joiner = Joiner::new(qubits.len());
    let mut last_measurements = Vec::new();
    let mut push =
        |node: Node| if optimise { _ = joiner.push(node) } else { joiner.list.push(node) };
    let ending = nodes.final_measurements();
    for (Node { action, step }, is_final) in nodes.list.iter().zip(ending) {
        let meeting = action.pair().and_then(|_| meetings.next());
        for swap in meeting.iter().flat_map(|meeting| &meeting.swaps) {
            let sites = swap.map(|qubit| qubits.partition_point(|&other| other < qubit.into()));
            let wires = sites.map(|site| site_of.iter().position(|&other| other == site));
            let inputs = if optimise { support.patterns(wires) } else { Patterns::ANY };
            push(Node {
                action: Action::Block(sites, Partial::new(Mat4::identity(), inputs).mirrored()),
                step: *step,
            });
            for side in 0..2 {
                if let Some(wire) = wires[side] {
                    site_of[wire] = sites[1 - side];
                }
            }
        }
        let mut moved = action.clone().moved(&|wire| site_of[wire]);
        if let (Action::Block(_, block), Some([a, b]), Some(Meeting { mirrored: true, .. })) =
            (&mut moved, action.pair(), meeting)
        {
            *block = block.mirrored();
            site_of.swap(a, b);
        }
        if is_final {
            last_measurements.push(Node { action: action.clone(), step: *step });
        } else {
            push(Node { action: moved, step: *step });
        }
        if optimise {
            support.pass(action);
        }
    }
    // Later SWAPs must not turn a final measurement into one in mid-circuit.
    for Node { action, step } in last_measurements {
        push(Node { action: action.moved(&|wire| site_of[wire]), step });
    }
    let mut labels = vec![String::new(); qubits.len()];
    for (label, site) in nodes.labels.iter().zip(site_of) {
        labels[site].clone_from(label);
    }
    (Nodes { list: joiner.list, labels }, qubits)
}

impl Nodes {
    fn final_measurements(&self) -> Vec<bool> {
        let op = |node: &Node| match &node.action {
            Action::Other(op) => op.clone(),
            action => Op::Gate(crate::Applied::new(crate::Kind::Id, &action.wires())),
        };
        crate::final_measurements(&self.list.iter().map(op).collect::<Vec<_>>())
    }
}
