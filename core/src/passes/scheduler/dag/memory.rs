//! Dependences through memory: the chain edges of `ScheduleDAGInstrs::buildSchedGraph`.
//!
//! The region is walked upwards. An instruction with side effects, or a volatile or atomic access, is a barrier: no
//! access, and nothing that may raise a floating-point exception, crosses it. Between barriers, a store is ordered
//! with each access that it may overlap. Accesses are listed by the object that they point into, so that most pairs are
//! never compared.

use rustc_hash::FxHashMap;

use super::{Edge, ScheduleDag};
use crate::analysis::alias;
use crate::analysis::overlap::{is_hidden_from_ir, is_unaliased};
use crate::analysis::pointers::{Pointers, Value};
use crate::ir::Pointer;
use crate::passes::scheduler::function_info::FunctionInfo;
use crate::passes::scheduler::reason::Dependence;
use crate::target::op;

/// With this many accesses pending, the lower half goes behind a barrier (`reduceHugeMemNodeMaps`).
const HUGE_REGION: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Object<'a> {
    Unknown,
    Ir(Value<'a>),
    /// A spill slot or other memory that the IR knows nothing of.
    Pseudo(&'a Pointer),
}

/// LLVM's `Value2SUsMap`. The objects are in the order in which they were met, and their nodes from the bottom up.
#[derive(Default)]
struct NodesByObject<'a> {
    places: FxHashMap<Object<'a>, usize>,
    lists: Vec<(Object<'a>, Vec<usize>)>,
    count: usize,
}

impl<'a> NodesByObject<'a> {
    fn add(&mut self, object: Object<'a>, node: usize) {
        let place = *self.places.entry(object).or_insert(self.lists.len());
        match self.lists.get_mut(place) {
            Some((_, nodes)) => nodes.push(node),
            None => self.lists.push((object, vec![node])),
        }
        self.count += 1;
    }

    fn all(&self) -> impl Iterator<Item = usize> {
        self.lists.iter().flat_map(|(_, nodes)| nodes).copied()
    }

    fn of(&self, object: Object<'a>) -> impl Iterator<Item = usize> {
        self.places.get(&object).into_iter().flat_map(|&place| &self.lists[place].1).copied()
    }

    /// Orders the nodes below a barrier after it, and forgets them.
    fn insert_barrier_chain(&mut self, dag: &mut ScheduleDag, barrier: usize) {
        for (object, nodes) in std::mem::take(self).lists {
            for node in nodes {
                if node > barrier {
                    dag.add_barrier_edge(barrier, node);
                } else if node < barrier {
                    self.add(object, node);
                }
            }
        }
    }
}

#[derive(Default)]
struct Accesses<'a> {
    stores: NodesByObject<'a>,
    loads: NodesByObject<'a>,
}

pub struct MemoryDeps<'a, 'b> {
    info: &'b FunctionInfo<'a>,
    pointers: &'b Pointers<'a>,
    barrier: Option<usize>,
    /// The accesses that may alias IR values, and then those that cannot, such as spills.
    accesses: [Accesses<'a>; 2],
    /// The instructions that may raise a floating-point exception, kept as stores to an unknown object.
    exceptions: Accesses<'a>,
}

impl ScheduleDag<'_> {
    fn add_barrier_edge(&mut self, from: usize, to: usize) {
        if !self.between(from, to).any(|edge| edge.kind == Dependence::Barrier) {
            let latency = u32::from(self.nodes[from].access.stores && self.nodes[to].access.loads);
            self.push(Edge { from, to, kind: Dependence::Barrier, latency });
        }
    }
}

impl Accesses<'_> {
    fn insert_barrier_chain(&mut self, dag: &mut ScheduleDag, barrier: usize) {
        self.stores.insert_barrier_chain(dag, barrier);
        self.loads.insert_barrier_chain(dag, barrier);
    }

    fn reduce_if_huge(&mut self, dag: &mut ScheduleDag, barrier: &mut Option<usize>) {
        if self.stores.count + self.loads.count < HUGE_REGION {
            return;
        }
        let mut nodes: Vec<_> = self.stores.all().chain(self.loads.all()).collect();
        nodes.sort_unstable();
        let middle = nodes[nodes.len() - HUGE_REGION / 2];
        if let Some(old) = barrier.filter(|&old| middle < old) {
            dag.add_barrier_edge(middle, old);
        }
        let chosen = barrier.map_or(middle, |old| old.min(middle));
        *barrier = Some(chosen);
        self.insert_barrier_chain(dag, chosen);
    }
}

impl<'a, 'b> MemoryDeps<'a, 'b> {
    pub fn new(info: &'b FunctionInfo<'a>, pointers: &'b Pointers<'a>) -> Self {
        Self { info, pointers, barrier: None, accesses: Default::default(), exceptions: Default::default() }
    }

    pub fn visit(&mut self, dag: &mut ScheduleDag<'a>, at: usize) {
        let node = &dag.nodes[at];
        let is_directive = matches!(node.inst.opcode, op::SCHED_BARRIER | op::SCHED_GROUP_BARRIER | op::IGLP_OPT);
        let is_invariant = node.access.is_invariant_load();
        let is_barrier = !is_directive && (node.access.has_side_effects || node.access.is_ordered() && !is_invariant);
        let is_access = node.access.stores || node.access.loads && !is_invariant;
        let may_raise = node.may_raise_exception;

        if let Some(barrier) = self.barrier
            && (is_barrier || is_access || may_raise)
        {
            dag.add_barrier_edge(at, barrier);
        }
        if is_barrier {
            self.barrier = Some(at);
            self.accesses
                .iter_mut()
                .chain([&mut self.exceptions])
                .for_each(|accesses| accesses.insert_barrier_chain(dag, at));
            return;
        }
        if may_raise {
            self.exceptions.stores.add(Object::Unknown, at);
            self.exceptions.reduce_if_huge(dag, &mut self.barrier);
        }
        if is_access {
            self.add_chain_edges(dag, at);
            self.accesses.iter_mut().for_each(|accesses| accesses.reduce_if_huge(dag, &mut self.barrier));
        }
    }

    fn add_chain_edges(&mut self, dag: &mut ScheduleDag<'a>, at: usize) {
        let stores = dag.nodes[at].access.stores;
        let objects = self.objects(dag, at);
        let info = self.info;
        let are_disjoint =
            |a, b| self.pointers.are_disjoint(a, b) || info.alias_info && alias::are_declared_apart(info.ir, a, b);
        let mut order = |later: &mut dyn Iterator<Item = usize>, are_loads: bool| {
            if are_loads && !stores {
                return;
            }
            for other in later {
                if dag.nodes[at].access.may_alias(&dag.nodes[other].access, are_disjoint) {
                    dag.add_memory_dep(at, other);
                }
            }
        };
        let [aliasing, non_aliasing] = &self.accesses;
        if let Some(objects) = &objects {
            for &(object, is_hidden) in objects {
                let accesses = if is_hidden { non_aliasing } else { aliasing };
                order(&mut accesses.stores.of(object), false);
                order(&mut accesses.loads.of(object), true);
            }
            order(&mut aliasing.loads.of(Object::Unknown), true);
            order(&mut aliasing.stores.of(Object::Unknown), false);
        } else {
            order(&mut aliasing.stores.all().chain(non_aliasing.stores.all()), false);
            order(&mut aliasing.loads.all().chain(non_aliasing.loads.all()), true);
        }
        for &(object, is_hidden) in objects.as_deref().unwrap_or(&[(Object::Unknown, false)]) {
            let accesses = &mut self.accesses[usize::from(is_hidden)];
            let map = if stores { &mut accesses.stores } else { &mut accesses.loads };
            map.add(object, at);
        }
    }

    /// A node's underlying objects, if all are identified, each with whether it is out of the IR's reach.
    fn objects(&self, dag: &ScheduleDag<'a>, at: usize) -> Option<Vec<(Object<'a>, bool)>> {
        let mut objects = Vec::new();
        for memory in &dag.nodes[at].inst.memory {
            let (Some(pointer), None) = (&memory.pointer, memory.ordering) else { return None };
            if let Some(value) = Value::of(pointer) {
                let identified = self.pointers.identified_objects(value)?;
                objects.extend(identified.into_iter().map(|object| (Object::Ir(object), false)));
            } else if is_unaliased(dag.function, pointer) {
                objects.push((Object::Pseudo(pointer), is_hidden_from_ir(dag.function, pointer)));
            } else {
                return None;
            }
        }
        Some(objects)
    }
}
