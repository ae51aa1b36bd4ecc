/// Union-find under the elder rule: a component is named by its oldest member.
pub(crate) struct Components {
    elder: Vec<u32>,
}

impl Components {
    pub fn new(members: usize) -> Self {
        Self { elder: (0..members as u32).collect() }
    }

    pub fn oldest(&mut self, member: u32) -> u32 {
        let mut at = member as usize;
        while self.elder[at] as usize != at {
            self.elder[at] = self.elder[self.elder[at] as usize];
            at = self.elder[at] as usize;
        }
        at as u32
    }

    /// Joins two components, and returns the oldest member of the one born
    /// later, which dies here. `None` if they were one already.
    pub fn merge<T: Ord>(&mut self, a: u32, b: u32, born: impl Fn(u32) -> T) -> Option<u32> {
        let (a, b) = (self.oldest(a), self.oldest(b));
        if a == b {
            return None;
        }
        let (elder, younger) = if born(a) < born(b) { (a, b) } else { (b, a) };
        self.elder[younger as usize] = elder;
        Some(younger)
    }
}
