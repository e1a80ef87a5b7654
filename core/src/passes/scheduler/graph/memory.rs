//! Dependences through memory.
//!
//! The region is walked upwards. An instruction with side effects, or a volatile or atomic access, is a barrier: no
//! access, and nothing that may raise a floating-point exception, crosses it. Between barriers, a store is ordered
//! with each access that it may overlap. Accesses are filed by the object that they point into, so that most pairs are
//! never compared; and once a thousand have gathered, one of them is made a barrier for the lower half.

use rustc_hash::FxHashMap;

use super::{Edge, Graph};
use crate::analysis::alias;
use crate::analysis::overlap::{is_private, is_sole_name};
use crate::analysis::pointers::{Pointers, Value};
use crate::ir::Pointer;
use crate::passes::scheduler::reason::Dependence;
use crate::passes::scheduler::setting::Setting;
use crate::sort::Sorted;
use crate::target::op;

const CROWD: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Object<'a> {
    Unknown,
    Ir(Value<'a>),
    /// A spill slot or other memory that the IR knows nothing of.
    Machine(&'a Pointer),
}

/// Nodes by object, the objects in the order in which they were met and the nodes from the bottom up.
#[derive(Default)]
struct Files<'a> {
    places: FxHashMap<Object<'a>, usize>,
    files: Vec<Vec<usize>>,
    count: usize,
}

impl<'a> Files<'a> {
    fn add(&mut self, object: Object<'a>, node: usize) {
        let place = *self.places.entry(object).or_insert(self.files.len());
        self.files.resize_with(self.files.len().max(place + 1), Vec::new);
        self.files[place].push(node);
        self.count += 1;
    }

    fn all(&self) -> impl Iterator<Item = usize> {
        self.files.iter().flatten().copied()
    }

    fn of(&self, object: Object<'a>) -> impl Iterator<Item = usize> {
        self.places.get(&object).into_iter().flat_map(|&place| &self.files[place]).copied()
    }

    /// Orders the nodes below a barrier after it, and forgets them.
    fn close(&mut self, graph: &mut Graph, barrier: usize) {
        if self.count == 0 {
            return;
        }
        let mut files: Vec<_> = self.places.drain().map(|(object, place)| (place, object)).collect();
        files.order_by_key(|(place, _)| *place);
        self.count = 0;
        for ((_, object), nodes) in files.into_iter().zip(std::mem::take(&mut self.files)) {
            for node in nodes {
                if node > barrier {
                    graph.order_by_barrier(barrier, node);
                } else if node < barrier {
                    self.add(object, node);
                }
            }
        }
    }
}

#[derive(Default)]
struct Accesses<'a> {
    stores: Files<'a>,
    loads: Files<'a>,
}

pub struct Memory<'a, 'b> {
    setting: &'b Setting<'a>,
    pointers: &'b Pointers<'a>,
    barrier: Option<usize>,
    /// Those that the IR could make too, and those that it could not.
    accesses: [Accesses<'a>; 2],
    /// Filed as stores.
    exceptions: Accesses<'a>,
}

impl Graph<'_> {
    fn order_by_barrier(&mut self, from: usize, to: usize) {
        if !self.between(from, to).any(|edge| self.edges[edge].kind == Dependence::Barrier) {
            let latency = u32::from(self.nodes[from].access.stores && self.nodes[to].access.loads);
            self.push(Edge { from, to, kind: Dependence::Barrier, latency });
        }
    }
}

impl Accesses<'_> {
    fn close(&mut self, graph: &mut Graph, barrier: usize) {
        self.stores.close(graph, barrier);
        self.loads.close(graph, barrier);
    }

    fn thin_out(&mut self, graph: &mut Graph, barrier: &mut Option<usize>) {
        if self.stores.count + self.loads.count < CROWD {
            return;
        }
        let mut nodes: Vec<_> = self.stores.all().chain(self.loads.all()).collect();
        nodes.order();
        let middle = nodes[nodes.len() - CROWD / 2];
        if let Some(old) = barrier.filter(|&old| middle < old) {
            graph.order_by_barrier(middle, old);
        }
        let chosen = barrier.map_or(middle, |old| old.min(middle));
        *barrier = Some(chosen);
        self.close(graph, chosen);
    }
}

impl<'a, 'b> Memory<'a, 'b> {
    pub fn new(setting: &'b Setting<'a>, pointers: &'b Pointers<'a>) -> Self {
        Self { setting, pointers, barrier: None, accesses: Default::default(), exceptions: Default::default() }
    }

    pub fn visit(&mut self, graph: &mut Graph<'a>, at: usize) {
        let node = &graph.nodes[at];
        let is_directive = matches!(node.inst.opcode, op::SCHED_BARRIER | op::SCHED_GROUP_BARRIER | op::IGLP_OPT);
        let is_invariant = node.access.is_invariant_load();
        let is_barrier = !is_directive && (node.access.has_side_effects || node.access.is_ordered() && !is_invariant);
        let (is_access, may_raise) =
            (node.access.stores || node.access.loads && !is_invariant, node.may_raise_exception);

        if let Some(barrier) = self.barrier.filter(|_| is_barrier || is_access || may_raise) {
            graph.order_by_barrier(at, barrier);
        }
        if is_barrier {
            self.barrier = Some(at);
            self.accesses.iter_mut().chain([&mut self.exceptions]).for_each(|accesses| accesses.close(graph, at));
            return;
        }
        if may_raise {
            self.exceptions.stores.add(Object::Unknown, at);
            self.exceptions.thin_out(graph, &mut self.barrier);
        }
        if is_access {
            self.order_access(graph, at);
            self.accesses.iter_mut().for_each(|accesses| accesses.thin_out(graph, &mut self.barrier));
        }
    }

    fn order_access(&mut self, graph: &mut Graph<'a>, at: usize) {
        let stores = graph.nodes[at].access.stores;
        let objects = self.objects(graph, at);
        let setting = self.setting;
        let are_disjoint = |a, b| {
            self.pointers.are_disjoint(a, b) || setting.alias_info && alias::are_declared_apart(setting.ir, a, b)
        };
        let mut order = |later: &mut dyn Iterator<Item = usize>, are_loads: bool| {
            if are_loads && !stores {
                return;
            }
            for other in later {
                if graph.nodes[at].access.may_alias(&graph.nodes[other].access, are_disjoint) {
                    graph.depend(at, other, Dependence::Memory, u32::from(are_loads));
                }
            }
        };
        let [open, private] = &self.accesses;
        if let Some(objects) = &objects {
            for &(object, is_private) in objects {
                let accesses = if is_private { private } else { open };
                order(&mut accesses.stores.of(object), false);
                order(&mut accesses.loads.of(object), true);
            }
            order(&mut open.loads.of(Object::Unknown), true);
            order(&mut open.stores.of(Object::Unknown), false);
        } else {
            order(&mut open.stores.all().chain(private.stores.all()), false);
            order(&mut open.loads.all().chain(private.loads.all()), true);
        }
        for (object, is_private) in objects.unwrap_or_else(|| vec![(Object::Unknown, false)]) {
            let accesses = &mut self.accesses[usize::from(is_private)];
            if stores { &mut accesses.stores } else { &mut accesses.loads }.add(object, at);
        }
    }

    /// All that a node may touch, if those are distinct objects, each with whether it is out of the IR's reach.
    fn objects(&self, graph: &Graph<'a>, at: usize) -> Option<Vec<(Object<'a>, bool)>> {
        let mut objects = Vec::new();
        for memory in &graph.nodes[at].inst.memory {
            let pointer = memory.pointer.as_ref().filter(|_| memory.ordering.is_none())?;
            if let Some(value) = Value::of(pointer) {
                objects.extend(
                    self.pointers.identified_objects(value)?.into_iter().map(|object| (Object::Ir(object), false)),
                );
            } else if is_sole_name(graph.function, pointer) {
                objects.push((Object::Machine(pointer), is_private(graph.function, pointer)));
            } else {
                return None;
            }
        }
        Some(objects)
    }
}
