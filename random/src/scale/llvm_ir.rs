//! The shapes in LLVM IR. Lanes may disagree on every branch.
//!
//! Selection refuses more than 256 levels of nesting, so a large nest is a row of those with [`MAX_LEVELS`], and the
//! blocks that lead to a join are the leaves of a balanced tree.

use super::{Shape, fill};

const MAX_LEVELS: usize = 200;

/// Each takes a value `#` and leaves its result in its last register.
const RUNS: [&str; 2] = [
    "%v<r0> = getelementptr i32, ptr addrspace(1) %p, i32 #
    %v<r1> = load i32, ptr addrspace(1) %v<r0>
    %v<r2> = mul i32 %v<r1>, #
    %v<r3> = atomicrmw add ptr addrspace(1) %p, i32 %v<r2> syncscope(\"agent\") acq_rel
    %v<r4> = xor i32 %v<r3>, %v<r1>",
    "%v<r0> = getelementptr i32, ptr addrspace(3) %q, i32 #
    store i32 %x, ptr addrspace(3) %v<r0>
    %v<r1> = load atomic i32, ptr addrspace(1) %p acquire, align 4
    %v<r2> = add i32 %v<r1>, #",
];

#[derive(Default)]
struct Writer {
    text: String,
    instructions: usize,
    runs: usize,
    /// The first unused number of a value or a block.
    fresh: usize,
    /// The block being written, and the value that is passed on.
    block: usize,
    value: String,
}

pub(super) fn module(shape: Shape, size: usize) -> String {
    let mut writer = Writer::default();
    for number in 0.. {
        writer.function(number, shape, size);
        if writer.instructions >= size {
            break;
        }
    }
    writer.text
}

impl Writer {
    fn function(&mut self, number: usize, shape: Shape, size: usize) {
        self.text += &format!("define i32 @f{number}(ptr addrspace(1) %p, ptr addrspace(3) %q, i32 %x) {{\n");
        self.value = "%x".to_owned();
        let entry = self.number();
        self.start(entry);
        while self.instructions < size {
            match shape {
                Shape::Block => self.run(),
                Shape::Chain | Shape::Functions => self.diamond(),
                Shape::Nest => self.nest(size),
                Shape::Join => self.join(size),
            }
            if shape == Shape::Functions {
                break;
            }
        }
        self.write(&format!("ret i32 {}", self.value));
        self.text += "}\n";
    }

    fn diamond(&mut self) {
        let [then, otherwise, join] = [(); 3].map(|()| self.number());
        self.run();
        self.branch(then, otherwise);
        let before = self.value.clone();
        let arms = [then, otherwise].map(|arm| {
            self.start(arm);
            self.value.clone_from(&before);
            self.run();
            self.write(&format!("br label %b{join}"));
            self.incoming()
        });
        self.meet(join, &arms);
    }

    fn nest(&mut self, size: usize) {
        let mut open = Vec::new();
        // A latch has about eight instructions.
        while open.is_empty() || self.instructions + 8 * open.len() < size && open.len() < MAX_LEVELS {
            let [header, latch] = [(); 2].map(|()| self.number());
            self.write(&format!("br label %b{header}"));
            let entering = self.incoming();
            self.meet(header, &[entering, format!("[ %next{latch}, %b{latch} ]")]);
            open.push((header, latch, self.value.clone()));
            self.run();
        }
        self.write(&format!("br label %b{}", open[open.len() - 1].1));
        let exit = self.number();
        while let Some((header, latch, counter)) = open.pop() {
            self.start(latch);
            self.run();
            self.write(&format!("%next{latch} = add i32 {counter}, 1"));
            self.branch(header, open.last().map_or(exit, |outer| outer.1));
        }
        self.start(exit);
    }

    fn join(&mut self, size: usize) {
        let (join, mut arms) = (self.number(), Vec::new());
        // A leaf and its share of the branches have over seven instructions.
        self.tree(size.div_ceil(7), join, &mut arms);
        self.meet(join, &arms);
    }

    fn tree(&mut self, leaves: usize, join: usize, arms: &mut Vec<String>) {
        if leaves == 1 {
            self.run();
            self.write(&format!("br label %b{join}"));
            return arms.push(self.incoming());
        }
        let (sides, before) = ([(); 2].map(|()| self.number()), self.value.clone());
        self.branch(sides[0], sides[1]);
        for (side, leaves) in sides.into_iter().zip([leaves / 2, leaves.div_ceil(2)]) {
            self.start(side);
            self.value.clone_from(&before);
            self.tree(leaves, join, arms);
        }
    }

    fn number(&mut self) -> usize {
        self.fresh += 1;
        self.fresh - 1
    }

    fn start(&mut self, block: usize) {
        self.text += &format!("b{block}:\n");
        self.block = block;
    }

    fn incoming(&self) -> String {
        format!("[ {}, %b{} ]", self.value, self.block)
    }

    fn meet(&mut self, block: usize, arms: &[String]) {
        self.start(block);
        self.value = format!("%v{}", self.number());
        self.write(&format!("{} = phi i32 {}", self.value, arms.join(", ")));
    }

    fn branch(&mut self, taken: usize, other: usize) {
        let test = self.number();
        self.write(&format!("%v{test} = icmp ult i32 {}, {test}", self.value));
        self.write(&format!("br i1 %v{test}, label %b{taken}, label %b{other}"));
    }

    fn run(&mut self) {
        let template = RUNS[self.runs % RUNS.len()];
        self.write(&fill(template, self.runs, self.fresh).replace('#', &self.value));
        self.runs += 1;
        self.fresh += template.matches(" = ").count();
        self.value = format!("%v{}", self.fresh - 1);
    }

    fn write(&mut self, lines: &str) {
        for line in lines.lines() {
            self.text += &format!("  {}\n", line.trim_start());
            self.instructions += 1;
        }
    }
}
