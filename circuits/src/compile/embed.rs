//! Finds the qubits on which a circuit's pattern of gates has the least expected error.

use std::collections::BTreeMap;

use super::chip::{Chip, cost};
use crate::{Circuit, Kind, Op};

/// How many placements of one site to try before settling for the best so far.
const EFFORT: usize = 100_000;

/// What a circuit asks of one of its qubits.
#[derive(Clone, Default)]
pub struct Site {
    pulses: f64,
    readings: f64,
    /// Other sites, and how many gates it shares with each.
    links: BTreeMap<usize, f64>,
}

pub fn sites(circuit: &Circuit) -> Vec<Site> {
    let mut sites = vec![Site::default(); circuit.qubits.len()];
    for op in circuit.ops() {
        match (op, &op.qubits()[..]) {
            (Op::Measure { .. }, &[qubit]) => sites[qubit].readings += 1.0,
            (Op::Gate(gate), &[qubit]) if gate.gate.kind() != Kind::Rz => {
                sites[qubit].pulses += 1.0
            }
            (Op::Gate(_), &[a, b]) => link(&mut sites, [a, b]),
            _ => {}
        }
    }
    sites
}

pub fn link(sites: &mut [Site], [a, b]: [usize; 2]) {
    *sites[a].links.entry(b).or_default() += 1.0;
    *sites[b].links.entry(a).or_default() += 1.0;
}

/// A site in the order of the search.
struct Stage {
    site: usize,
    /// Its own cost on each qubit.
    costs: Vec<f64>,
    degree: usize,
    /// Its links to earlier stages' sites.
    back: Vec<(usize, f64)>,
    /// No placement of this stage and the later ones can cost less.
    floor: f64,
}

struct Search<'a> {
    chip: &'a Chip<'a>,
    stages: &'a [Stage],
    places: Vec<usize>,
    taken: Vec<bool>,
    best: Option<Vec<usize>>,
    bound: f64,
    effort: usize,
}

/// A qubit for each site, with linked sites on neighbours, and its cost, if it is below `bound`.
pub fn embed(chip: &Chip, sites: &[Site], bound: f64) -> Option<(Vec<usize>, f64)> {
    let stages = stages(chip, sites);
    let taken = vec![false; chip.links.len()];
    let mut search = Search {
        chip,
        stages: &stages,
        places: vec![0; sites.len()],
        taken,
        best: None,
        bound,
        effort: EFFORT,
    };
    search.extend(0, 0.0);
    Some((search.best?, search.bound))
}

/// Sites with the most links to those already placed go first, as they have the fewest choices.
fn stages(chip: &Chip, sites: &[Site]) -> Vec<Stage> {
    let own: Vec<[f64; 2]> = chip
        .device
        .qubits
        .iter()
        .map(|qubit| [cost(qubit.gate_error), cost(qubit.readout_error)])
        .collect();
    let mut stages = Vec::<Stage>::new();
    let mut placed = vec![false; sites.len()];
    let back = |site: usize, placed: &[bool]| {
        sites[site]
            .links
            .iter()
            .filter(|(other, _)| placed[**other])
            .map(|(&other, &gates)| (other, gates))
            .collect::<Vec<_>>()
    };
    while let Some(site) = (0..sites.len())
        .filter(|&site| !placed[site])
        .max_by_key(|&site| (back(site, &placed).len(), sites[site].links.len()))
    {
        let Site { pulses, readings, links } = &sites[site];
        let costs = own.iter().map(|[gate, readout]| pulses * gate + readings * readout).collect();
        stages.push(Stage {
            site,
            costs,
            degree: links.len(),
            back: back(site, &placed),
            floor: 0.0,
        });
        placed[site] = true;
    }
    let mut floor = 0.0;
    for stage in stages.iter_mut().rev() {
        let gates: f64 = stage.back.iter().map(|link| link.1).sum();
        let best_link = |qubit: usize| {
            chip.links[qubit].iter().map(|link| link.1 * gates).reduce(f64::min).unwrap_or(0.0)
        };
        let able = chip.qubits.iter().filter(|&&qubit| chip.links[qubit].len() >= stage.degree);
        floor +=
            able.map(|&qubit| stage.costs[qubit] + best_link(qubit)).fold(f64::INFINITY, f64::min);
        stage.floor = floor;
    }
    stages
}

impl Search<'_> {
    fn extend(&mut self, depth: usize, spent: f64) {
        let Some(stage) = self.stages.get(depth) else {
            self.best = Some(self.places.clone());
            self.bound = spent;
            return;
        };
        let chip = self.chip;
        let priced = |qubit: usize| {
            let link = |&(other, gates): &(usize, f64)| {
                Some(chip.links[qubit].iter().find(|link| link.0 == self.places[other])?.1 * gates)
            };
            let fits = !self.taken[qubit] && chip.links[qubit].len() >= stage.degree;
            Some((
                spent
                    + stage.costs[qubit]
                    + fits.then(|| stage.back.iter().map(link).sum::<Option<f64>>())??,
                qubit,
            ))
        };
        let mut choices: smallvec::SmallVec<[(f64, usize); 4]> = match stage.back.first() {
            Some(&(other, _)) => chip.neighbours(self.places[other]).filter_map(priced).collect(),
            None => chip.qubits.iter().copied().filter_map(priced).collect(),
        };
        choices.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let floor = self.stages.get(depth + 1).map_or(0.0, |next| next.floor);
        for (spent, qubit) in choices {
            if spent + floor >= self.bound - 1e-12 || self.effort == 0 {
                return;
            }
            self.effort -= 1;
            self.places[stage.site] = qubit;
            self.taken[qubit] = true;
            self.extend(depth + 1, spent);
            self.taken[qubit] = false;
        }
    }
}
