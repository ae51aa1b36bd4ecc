use ndarray::{Array1, ArrayView1};
use serde::{Deserialize, Serialize, Serializer};

use crate::Error;
use crate::stored::{all_bounded, require_sound};

/// The most splits on a path from the root to a leaf.
pub const MAX_DEPTH: usize = 128;

/// A question that sends a row to one of two children. In a tree from XGBoost it may ask about
/// [categories](Tree::categories) instead of a threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Split {
    /// The column that is asked about.
    pub column: u32,
    /// A value below this goes left.
    pub threshold: f64,
    /// Whether a missing value (NaN) goes left.
    pub missing_left: bool,
    /// The index of the left child. The right child is the next node.
    pub left: u32,
    /// How much the split lowered the training loss.
    pub gain: f64,
}

impl Split {
    /// The index of the child to which the threshold sends `value`. See also [`Tree::child`].
    #[inline]
    pub fn child(&self, value: f64) -> usize {
        let goes_left = (value < self.threshold) | (value.is_nan() & self.missing_left);
        self.left as usize + usize::from(!goes_left)
    }
}

/// A leaf, or a split with two children.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredNode", into = "StoredNode")]
#[non_exhaustive]
pub struct Node {
    /// A leaf's output; 0 at a split.
    pub value: f64,
    /// The training weight that reached the node: the sum of hessians in boosting, and of
    /// row weights elsewhere.
    pub cover: f64,
    /// `None` for a leaf.
    pub split: Option<Split>,
}

impl Node {
    pub(crate) fn leaf(value: f64, cover: f64) -> Self {
        Self { value, cover, split: None }
    }
}

/// Without field names, which would be most of a saved forest. The last part holds the categories.
#[derive(Serialize, Deserialize)]
struct StoredNode(
    f64,
    f64,
    Option<(u32, f64, bool, u32, f64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Vec<u32>>,
);

impl From<Node> for StoredNode {
    fn from(node: Node) -> Self {
        let split = node.split.map(|s| (s.column, s.threshold, s.missing_left, s.left, s.gain));
        Self(node.value, node.cover, split, None)
    }
}

impl From<StoredNode> for Node {
    fn from(StoredNode(value, cover, split, _): StoredNode) -> Self {
        let named = |(column, threshold, missing_left, left, gain)| Split {
            column,
            threshold,
            missing_left,
            left,
            gain,
        };
        Self { value, cover, split: split.map(named) }
    }
}

/// A binary tree in one array. The root is node 0, and children follow their parent.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<StoredNode>")]
pub struct Tree {
    nodes: Vec<Node>,
    /// One entry a node, or none at all in a tree without a categorical split.
    categories: Vec<Option<Vec<u32>>>,
}

impl Tree {
    /// A tree of thresholds that was grown here, and so needs no check.
    pub(crate) fn grown(nodes: Vec<Node>) -> Self {
        Self { nodes, categories: Vec::new() }
    }

    /// Checks `nodes`, each of which comes with the categories that it sends right, if any.
    pub(crate) fn checked(nodes: Vec<(Node, Option<Vec<u32>>)>) -> Result<Self, Error> {
        let (nodes, mut categories): (Vec<_>, Vec<_>) = nodes.into_iter().unzip();
        categories.iter_mut().flatten().for_each(|codes| codes.sort_unstable());
        if categories.iter().all(Option::is_none) {
            categories = Vec::new();
        }
        Ok(Self { categories, ..nodes.try_into()? })
    }

    /// Every node.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// If node `at` is a categorical split, the ascending codes that go right. Others go left.
    #[inline]
    pub fn categories(&self, at: usize) -> Option<&[u32]> {
        self.categories.get(at)?.as_deref()
    }

    pub(crate) fn has_categories(&self) -> bool {
        !self.categories.is_empty()
    }

    /// The index of the child to which `split`, which is that of node `at`, sends `value`.
    #[inline]
    pub fn child(&self, at: usize, split: &Split, value: f64) -> usize {
        match self.categories(at) {
            Some(codes) if !value.is_nan() => {
                let goes_right = value >= 0.0 && codes.binary_search(&(value as u32)).is_ok();
                split.left as usize + usize::from(goes_right)
            }
            _ => split.child(value),
        }
    }

    /// The index of the leaf that `row` reaches. The row must have every column asked about.
    #[inline]
    pub(crate) fn leaf(&self, row: ArrayView1<f64>) -> usize {
        let mut at = 0;
        while let Some(split) = &self.nodes[at].split {
            at = self.child(at, split, row[split.column as usize]);
        }
        at
    }

    #[inline]
    pub(crate) fn value(&self, row: ArrayView1<f64>) -> f64 {
        self.nodes[self.leaf(row)].value
    }

    pub(crate) fn splits(&self) -> impl Iterator<Item = &Split> {
        self.nodes.iter().filter_map(|node| node.split.as_ref())
    }

    pub(crate) fn map_leaves(&mut self, change: impl Fn(f64) -> f64) {
        for node in self.nodes.iter_mut().filter(|node| node.split.is_none()) {
            node.value = change(node.value);
        }
    }
}

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.nodes.iter().enumerate().map(|(at, &node)| {
            let StoredNode(value, cover, split, _) = node.into();
            StoredNode(value, cover, split, self.categories(at).map(<[_]>::to_vec))
        }))
    }
}

impl TryFrom<Vec<StoredNode>> for Tree {
    type Error = Error;

    fn try_from(stored: Vec<StoredNode>) -> Result<Self, Error> {
        let part = |mut node: StoredNode| {
            let categories = node.3.take();
            (node.into(), categories)
        };
        Self::checked(stored.into_iter().map(part).collect())
    }
}

impl TryFrom<Vec<Node>> for Tree {
    type Error = Error;

    fn try_from(nodes: Vec<Node>) -> Result<Self, Error> {
        require_sound(!nodes.is_empty(), "a tree has no nodes")?;
        let mut depths = vec![None; nodes.len()];
        depths[0] = Some(0);
        for (at, node) in nodes.iter().enumerate() {
            let depth = depths[at].unwrap_or(usize::MAX);
            require_sound(depth <= MAX_DEPTH, "a node has no parent, or lies too deep")?;
            let usable = all_bounded(&[node.value, node.cover]) && node.cover >= 0.0;
            require_sound(usable, "a node's value or cover is out of range")?;
            let Some(split) = node.split else { continue };
            let finite = split.threshold.is_finite() && split.gain.is_finite();
            require_sound(finite, "a split's threshold or gain is not finite")?;
            for child in [split.left as usize, split.left as usize + 1] {
                let is_free = depths.get(child) == Some(&None);
                require_sound(is_free, "a split's child is missing or belongs to another")?;
                depths[child] = Some(depth + 1);
            }
        }
        Ok(Self::grown(nodes))
    }
}

pub(crate) fn require_columns(trees: &[Tree], columns: usize) -> Result<(), Error> {
    let known = trees.iter().flat_map(Tree::splits).all(|split| (split.column as usize) < columns);
    require_sound(known, "a tree asks about a column that the model lacks")?;
    require_sound(columns <= 1 << 24, "it has over 16,777,216 columns")
}

/// Each column's share of the gain of all splits; zeros if there is none.
pub(crate) fn gain_shares(trees: &[Tree], columns: usize) -> Array1<f64> {
    let mut gains = Array1::<f64>::zeros(columns);
    trees.iter().flat_map(Tree::splits).for_each(|s| gains[s.column as usize] += s.gain);
    let total = gains.sum();
    if total > 0.0 { gains / total } else { gains }
}
