//! Joins examples into groups, by union and find.

/// Each example's group, which is named by its first member.
pub struct Groups {
    parents: Vec<u32>,
}

impl Groups {
    /// Each example on its own.
    pub fn new(examples: usize) -> Self {
        Self { parents: (0..examples as u32).collect() }
    }

    fn root(&mut self, mut example: u32) -> u32 {
        while self.parents[example as usize] != example {
            let grandparent = self.parents[self.parents[example as usize] as usize];
            self.parents[example as usize] = grandparent;
            example = grandparent;
        }
        example
    }

    /// Makes one group of two examples' groups.
    pub fn join(&mut self, a: u32, b: u32) {
        let roots = [self.root(a), self.root(b)];
        self.parents[roots[0].max(roots[1]) as usize] = roots[0].min(roots[1]);
    }

    /// The group of each example.
    pub fn into_ids(mut self) -> Vec<u32> {
        (0..self.parents.len() as u32).map(|example| self.root(example)).collect()
    }
}
