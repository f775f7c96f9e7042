//! Brings each block's two wires together on a chip, adding as few CNOTs as it can find.
//!
//! It is a beam search over where the wires are. Three things make it cheaper than routing
//! with SWAPs: a wire is placed only when first needed; a split or merge can leave its outputs
//! either way round for nothing; and a SWAP costs less when some of its inputs cannot occur.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::chip::Chip;
use crate::synthesis::Patterns;

/// A pair of wires that must meet.
pub struct Demand {
    pub wires: [usize; 2],
    /// The extra CNOTs if the wires leave as they came, and if they leave exchanged.
    pub costs: [Option<usize>; 2],
    /// What [`Support::columns`](super::support::Support::columns) knows just before it.
    pub columns: Option<(u64, Vec<Option<u64>>)>,
}

impl Demand {
    /// The CNOTs that it takes just now to exchange a wire with another, or with a blank qubit.
    fn swap_cost(&self, wires: [Option<usize>; 2]) -> usize {
        let Some((all, columns)) = &self.columns else { return 3 };
        let can_be =
            |side: usize, value: usize| match wires[side].map_or(Some(0), |wire| columns[wire]) {
                Some(ones) if value == 1 => ones,
                Some(ones) => !ones & all,
                None => *all,
            };
        (0..4)
            .filter(|state| can_be(0, state & 1) & can_be(1, state >> 1) != 0)
            .collect::<Patterns>()
            .swap_cost()
    }
}

/// How one demand is met.
#[derive(Clone, Default)]
pub struct Meeting {
    /// Qubits whose contents change places first. Those that are not neighbours cost no CNOT.
    pub swaps: SmallVec<[[u16; 2]; 4]>,
    /// Where the two wires then are.
    pub at: [u16; 2],
    pub mirrored: bool,
}

pub struct Route {
    pub meetings: Vec<Meeting>,
    pub cost: usize,
}

const UNPLACED: u16 = u16::MAX;

#[derive(Clone)]
struct Partway {
    /// The qubit that each wire is on.
    places: SmallVec<[u16; 16]>,
    cost: usize,
    /// The latest meeting, and the place in the search's trail of the one before.
    meeting: Meeting,
    before: usize,
}

impl Partway {
    fn place(&self, wire: usize) -> Option<usize> {
        (self.places[wire] != UNPLACED).then(|| self.places[wire].into())
    }

    fn wire_on(&self, qubit: usize) -> Option<usize> {
        self.places.iter().position(|&place| usize::from(place) == qubit)
    }

    fn swap(&mut self, qubits: [usize; 2], demand: &Demand) {
        let wires = qubits.map(|qubit| self.wire_on(qubit));
        self.cost += demand.swap_cost(wires);
        for (wire, qubit) in (0..2).filter_map(|side| Some((wires[side]?, qubits[1 - side]))) {
            self.places[wire] = qubit as u16;
        }
        self.meeting.swaps.push(qubits.map(|qubit| qubit as u16));
    }

    /// A copy in which whatever is at the start of each path has been swapped along to its end.
    fn after<const N: usize>(
        &self,
        paths: [&mut dyn Iterator<Item = &usize>; N],
        demand: &Demand,
    ) -> Self {
        let mut next = self.clone();
        for path in paths {
            path.copied().reduce(|from, to| {
                next.swap([from, to], demand);
                to
            });
        }
        next
    }
}

struct Search<'a> {
    chip: &'a Chip<'a>,
    demands: &'a [Demand],
    /// Where the first wires go.
    centre: usize,
    children: Vec<Partway>,
}

/// The best few routes that a beam of this `width` finds, all of one cost, below `bound`.
pub fn route(
    chip: &Chip,
    centre: usize,
    wires: usize,
    demands: &[Demand],
    width: usize,
    bound: usize,
) -> Vec<Route> {
    let mut search = Search { chip, demands, centre, children: Vec::new() };
    let mut beam = vec![Partway {
        places: smallvec::smallvec![UNPLACED; wires],
        cost: 0,
        meeting: Meeting::default(),
        before: 0,
    }];
    let mut trail = Vec::new();
    let mut seen = FxHashSet::default();
    for index in 0..demands.len() {
        for mut partway in beam.drain(..) {
            trail.push((std::mem::take(&mut partway.meeting), partway.before));
            partway.before = trail.len() - 1;
            search.expand(&partway, index);
        }
        let hopeful = search.children.iter().enumerate().filter(|(_, child)| child.cost < bound);
        let mut ranked: Vec<(usize, usize)> = hopeful
            .map(|(place, child)| (64 * child.cost + search.outlook(child, index + 1), place))
            .collect();
        ranked.sort_unstable();
        seen.clear();
        let distinct = ranked
            .iter()
            .map(|&(_, place)| &search.children[place])
            .filter(|child| seen.insert(child.places.clone()));
        beam.extend(distinct.take(width).cloned());
        search.children.clear();
    }
    let unwind = |last: &Partway| {
        let earlier = std::iter::successors(Some(last.before), |&index| Some(trail[index].1))
            .map(|index| &trail[index].0);
        let mut meetings: Vec<Meeting> =
            std::iter::once(&last.meeting).chain(earlier).take(demands.len()).cloned().collect();
        meetings.reverse();
        Route { meetings, cost: last.cost }
    };
    beam.iter().take_while(|last| last.cost == beam[0].cost).map(unwind).collect()
}

impl Search<'_> {
    fn free_neighbours(&self, partway: &Partway, qubit: usize) -> impl Iterator<Item = usize> {
        self.chip.neighbours(qubit).filter(|&next| partway.wire_on(next).is_none())
    }

    /// A guess, in 64ths of a CNOT, at what the next demands will cost from here.
    fn outlook(&self, partway: &Partway, from: usize) -> usize {
        let mut places = partway.places.clone();
        let guesses = self.demands[from..].iter().zip([96, 80, 64, 48, 40, 32, 24, 16]).map(
            |(demand, weight)| {
                let [a, b] = demand.wires;
                let steps = match [places[a], places[b]] {
                    [UNPLACED, UNPLACED] => 0,
                    // A new wire will be beside its partner, which is near enough for a guess.
                    [UNPLACED, known] | [known, UNPLACED] => {
                        places[a] = known;
                        places[b] = known;
                        usize::from(self.free_neighbours(partway, known.into()).next().is_none())
                    }
                    [a, b] => {
                        self.chip.distances(a.into())[usize::from(b)].saturating_sub(1).into()
                    }
                };
                steps * weight
            },
        );
        guesses.sum()
    }

    fn expand(&mut self, partway: &Partway, index: usize) {
        let demand = &self.demands[index];
        self.bring_together(partway, index);
        // A wire that always equals another, or its opposite, can change places with it for free.
        for wire in demand.wires {
            for twin in (0..partway.places.len()).filter(|twin| !demand.wires.contains(twin)) {
                if let (Some(here), Some(there)) = (partway.place(wire), partway.place(twin))
                    && demand.swap_cost([Some(wire), Some(twin)]) == 0
                {
                    self.bring_together(&partway.after([&mut [here, there].iter()], demand), index);
                }
            }
        }
    }

    fn bring_together(&mut self, partway: &Partway, index: usize) {
        let chip = self.chip;
        let demand = &self.demands[index];
        match demand.wires.map(|wire| partway.place(wire)) {
            [Some(a), Some(b)] => {
                let mut paths = vec![chip.path(a, b, false), chip.path(a, b, true)];
                paths.dedup();
                for path in paths {
                    for cut in (1..path.len()).step_by(path.len().div_ceil(6)) {
                        let moved = partway.after(
                            [&mut path[..cut].iter(), &mut path[cut..].iter().rev()],
                            demand,
                        );
                        self.meet(moved, [path[cut - 1], path[cut]], demand);
                    }
                }
            }
            [Some(known), None] => self.place_beside(partway, known, 0, demand),
            [None, Some(known)] => self.place_beside(partway, known, 1, demand),
            [None, None] => {
                // New wires start near a wire that they will meet later.
                let partner = |later: &Demand| {
                    (0..2)
                        .filter(|&side| demand.wires.contains(&later.wires[side]))
                        .find_map(|side| partway.place(later.wires[1 - side]))
                };
                let near =
                    self.demands[index..].iter().take(50).find_map(partner).unwrap_or(self.centre);
                for first in self.nearest_free(partway, near).into_iter().take(4) {
                    let mut placed = partway.clone();
                    placed.places[demand.wires[0]] = first as u16;
                    self.place_beside(&placed, first, 0, demand);
                }
            }
        }
    }

    /// The free qubits closest to one, and those one step farther.
    fn nearest_free(&self, partway: &Partway, from: usize) -> SmallVec<[usize; 8]> {
        let distances = self.chip.distances(from);
        let mut ring = SmallVec::<[usize; 16]>::from_slice(&[from]);
        let mut found = SmallVec::new();
        let mut rings_left = 2;
        while rings_left > 0 && !ring.is_empty() {
            found.extend(ring.iter().copied().filter(|&qubit| partway.wire_on(qubit).is_none()));
            rings_left -= usize::from(!found.is_empty());
            let outward = |&qubit: &usize| {
                self.chip.neighbours(qubit).filter(move |&next| distances[next] > distances[qubit])
            };
            ring = ring.iter().flat_map(outward).collect();
            ring.sort_unstable();
            ring.dedup();
        }
        found
    }

    /// Places the demand's new wire next to its wire on `side`, which is on the qubit `known`.
    fn place_beside(&mut self, partway: &Partway, known: usize, side: usize, demand: &Demand) {
        let ordered =
            |known: usize, new: usize| if side == 0 { [known, new] } else { [new, known] };
        for free in self.nearest_free(partway, known).into_iter().take(6) {
            let path = self.chip.path(known, free, false);
            // The known wire walks part of the way, and whatever stands beyond it makes room.
            for cut in (1..path.len()).step_by(path.len().div_ceil(3)) {
                let moved =
                    partway.after([&mut path[..cut].iter(), &mut path[cut..].iter().rev()], demand);
                self.meet(moved, ordered(path[cut - 1], path[cut]), demand);
            }
        }
    }

    fn meet(&mut self, partway: Partway, at: [usize; 2], demand: &Demand) {
        for (mirrored, cost) in [false, true].into_iter().zip(demand.costs) {
            let Some(cost) = cost else { continue };
            let mut child = partway.clone();
            child.meeting.at = at.map(|qubit| qubit as u16);
            child.meeting.mirrored = mirrored;
            for side in 0..2 {
                child.places[demand.wires[side]] = at[side ^ usize::from(mirrored)] as u16;
            }
            child.cost += cost;
            self.children.push(child);
        }
    }
}
