//! XGBoost's JSON model files.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{BoostStop, Booster, Objective};
use crate::stored::{from_json, require_sound};
use crate::trees::{Node, Split, Tree, single};
use crate::{Classifier, Error};

const OBJECTIVES: [(&str, Objective); 3] = [
    ("binary:logistic", Objective::Logistic),
    ("reg:logistic", Objective::Logistic),
    ("reg:squarederror", Objective::SquaredError),
];

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    learner: Learner<'a>,
}

#[derive(Deserialize)]
struct Learner<'a> {
    #[serde(default)]
    attributes: Value,
    #[serde(default)]
    feature_names: Vec<String>,
    #[serde(borrow)]
    gradient_booster: Named<'a>,
    learner_model_param: Value,
    #[serde(borrow)]
    objective: Named<'a>,
}

/// The shape of `model` depends on the name, so it is parsed once that is known.
#[derive(Deserialize)]
struct Named<'a> {
    name: String,
    #[serde(borrow)]
    model: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Ensemble {
    gbtree_model_param: Value,
    trees: Vec<ForeignTree>,
}

#[derive(Deserialize)]
struct ForeignTree {
    left_children: Vec<i64>,
    right_children: Vec<i64>,
    split_indices: Vec<u32>,
    /// Leaves keep their value here. A categorical split may have no number.
    split_conditions: Vec<Option<f32>>,
    /// Numbers, or booleans before version 1.6.
    default_left: Vec<Value>,
    loss_changes: Vec<f32>,
    sum_hessian: Vec<f32>,
    #[serde(default)]
    split_type: Vec<u8>,
}

impl ForeignTree {
    /// Renumbers the nodes that the root reaches; pruning leaves others behind.
    fn convert(&self) -> Result<Tree, Error> {
        require_supported(self.split_type.iter().all(|&kind| kind == 0), "a categorical split")?;
        let (mut nodes, mut order) = (Vec::new(), vec![0]);
        while let Some(&at) = order.get(nodes.len()) {
            require_sound(order.len() <= self.left_children.len(), "a tree has a loop")?;
            let problem = || Error::Model { problem: format!("a tree lacks parts of node {at}") };
            nodes.push(self.node(at, &mut order).ok_or_else(problem)?);
        }
        nodes.try_into()
    }

    fn node(&self, at: usize, order: &mut Vec<usize>) -> Option<Node> {
        let (number, cover) = ((*self.split_conditions.get(at)?)?, *self.sum_hessian.get(at)?);
        let children = [*self.left_children.get(at)?, *self.right_children.get(at)?];
        if children[0] == -1 {
            return Some(Node::leaf(number.into(), cover.into()));
        }
        let default_left = self.default_left.get(at)?;
        let split = Split {
            column: *self.split_indices.get(at)?,
            threshold: single::widen(number),
            missing_left: *default_left == 1 || *default_left == true,
            left: order.len().try_into().ok()?,
            gain: (*self.loss_changes.get(at)?).into(),
        };
        order.extend([usize::try_from(children[0]).ok()?, usize::try_from(children[1]).ok()?]);
        Some(Node { split: Some(split), ..Node::leaf(0.0, cover.into()) })
    }
}

fn require_supported(holds: bool, what: impl Into<String>) -> Result<(), Error> {
    holds.then_some(()).ok_or_else(|| Error::Unsupported { what: what.into() })
}

/// XGBoost keeps numbers as text, and since version 3.1 some in brackets.
fn number<T: std::str::FromStr>(settings: &Value, name: &str) -> Option<T> {
    settings.get(name)?.as_str()?.trim_matches(['[', ']']).parse().ok()
}

impl Booster {
    /// Reads what XGBoost's `save_model` writes to a `.json` file. Rows are routed and margins
    /// summed in single precision, as they are there. Linear in the text.
    ///
    /// A model that was stopped early keeps the rounds up to its `best_iteration`, which are
    /// those that XGBoost's scikit-learn classes predict with.
    ///
    /// # Errors
    /// [`Error::Unsupported`] names an objective besides `binary:logistic`, `reg:logistic` and
    /// `reg:squarederror`, a booster besides `gbtree`, several outputs or a categorical split.
    /// [`Error::Model`] is for text that is no such model.
    pub fn from_xgboost_json(json: &str) -> Result<Self, Error> {
        let Learner { attributes, feature_names, gradient_booster, learner_model_param, objective } =
            from_json::<File>(json)?.learner;
        let Some(&(_, objective)) = OBJECTIVES.iter().find(|known| known.0 == objective.name)
        else {
            return Err(Error::Unsupported { what: format!("the objective `{}`", objective.name) });
        };
        let kind = gradient_booster.name;
        require_supported(kind == "gbtree", format!("the booster `{kind}`"))?;
        for outputs in ["num_class", "num_target"] {
            let count = number(&learner_model_param, outputs).unwrap_or(1_u64);
            require_supported(count <= 1, format!("a `{outputs}` of {count}"))?;
        }
        let lacks = |name| Error::Model { problem: format!("it has no usable `{name}`") };
        let columns = number(&learner_model_param, "num_feature").ok_or(lacks("num_feature"))?;
        let score: f32 = number(&learner_model_param, "base_score").ok_or(lacks("base_score"))?;
        let base = match objective {
            Objective::Logistic => -(1.0 / score - 1.0).ln(),
            Objective::SquaredError => score,
        };

        let ensemble: Ensemble = from_json(gradient_booster.model.ok_or(lacks("model"))?.get())?;
        let count = number(&ensemble.gbtree_model_param, "num_trees");
        require_sound(count == Some(ensemble.trees.len()), "`num_trees` does not count its trees")?;
        let abreast = number(&ensemble.gbtree_model_param, "num_parallel_tree").unwrap_or(1_usize);
        let last_round = number(&attributes, "best_iteration").unwrap_or(usize::MAX);
        let kept = ensemble.trees.iter().take(last_round.saturating_add(1).saturating_mul(abreast));
        let trees = kept.map(ForeignTree::convert).collect::<Result<_, _>>()?;
        let booster = Self::new(objective, columns, base.into(), trees, BoostStop::Imported);
        booster.check()?;
        if feature_names.is_empty() { Ok(booster) } else { booster.named(feature_names) }
    }

    /// A file for XGBoost's `load_model`. XGBoost then routes every row as this model does. Its
    /// margins are equal to the last bit for log-odds within 32 of 0, and otherwise to single
    /// precision. Linear in the nodes.
    ///
    /// # Errors
    /// [`Error::Column`] if a split parts two training values that are equal in single precision,
    /// and [`Error::Unsupported`] for a margin beyond its range.
    pub fn to_xgboost_json(&self) -> Result<String, Error> {
        // A base given as a probability would be rounded, so it goes into the first tree.
        let mut trees = self.trees().to_vec();
        if trees.is_empty() {
            trees.push(Tree(vec![Node::leaf(0.0, 1.0)]));
        }
        trees[0].map_leaves(|leaf| leaf + self.base());
        let (name, base_score) = match self.objective() {
            Objective::Logistic => ("binary:logistic", "5E-1"),
            Objective::SquaredError => ("reg:squarederror", "0E0"),
        };
        let exported = trees.iter().enumerate().map(|(id, tree)| self.export(id, tree));
        let model = json!({
            "gbtree_model_param": {"num_parallel_tree": "1", "num_trees": trees.len().to_string()},
            "iteration_indptr": (0..=trees.len()).collect::<Vec<_>>(),
            "tree_info": vec![0; trees.len()],
            "trees": exported.collect::<Result<Vec<_>, _>>()?,
        });
        let learner = json!({
            "attributes": {"written_by": "tabular-ml"},
            "feature_names": self.names().unwrap_or_default(),
            "feature_types": [],
            "gradient_booster": {"name": "gbtree", "model": model},
            "learner_model_param": {
                "base_score": base_score,
                "boost_from_average": "0",
                "num_class": "0",
                "num_feature": self.columns().to_string(),
                "num_target": "1",
            },
            "objective": {"name": name, "reg_loss_param": {"scale_pos_weight": "1"}},
        });
        Ok(json!({"learner": learner, "version": [2, 1, 0]}).to_string())
    }

    fn export(&self, id: usize, tree: &Tree) -> Result<Value, Error> {
        let nodes = tree.nodes();
        let (mut parents, mut conditions) = (vec![i32::MAX as usize; nodes.len()], Vec::new());
        for (at, node) in nodes.iter().enumerate() {
            let fits = (node.value as f32).is_finite() && (node.cover as f32).is_finite();
            require_supported(fits, "a leaf or cover beyond single precision")?;
            conditions.push(match node.split {
                None => node.value as f32,
                Some(split) => {
                    parents[split.left as usize..][..2].fill(at);
                    single::narrow(split.threshold).ok_or_else(|| self.too_fine(split))?
                }
            });
        }
        let of_splits = |leaf: i64, part: fn(Split) -> i64| -> Vec<i64> {
            nodes.iter().map(|node| node.split.map_or(leaf, part)).collect()
        };
        let singles = |part: fn(&Node) -> f64| -> Vec<f32> {
            nodes.iter().map(|node| (part(node) as f32).min(f32::MAX)).collect()
        };
        Ok(json!({
            "id": id,
            "tree_param": {
                "num_deleted": "0",
                "num_feature": self.columns().to_string(),
                "num_nodes": nodes.len().to_string(),
                "size_leaf_vector": "1",
            },
            "parents": parents,
            "left_children": of_splits(-1, |split| split.left.into()),
            "right_children": of_splits(-1, |split| i64::from(split.left) + 1),
            "split_indices": of_splits(0, |split| split.column.into()),
            "split_conditions": conditions,
            "split_type": vec![0; nodes.len()],
            "default_left": of_splits(0, |split| split.missing_left.into()),
            "base_weights": singles(|node| node.value),
            "loss_changes": singles(|node| node.split.map_or(0.0, |split| split.gain)),
            "sum_hessian": singles(|node| node.cover),
            "categories": [],
            "categories_nodes": [],
            "categories_segments": [],
            "categories_sizes": [],
        }))
    }

    fn too_fine(&self, split: Split) -> Error {
        let column = split.column as usize;
        Error::Column {
            name: self.names().map_or(column.to_string(), |names| names[column].clone()),
            problem: format!(
                "is split at {}, between training values that XGBoost's 32-bit numbers cannot \
                 tell apart; centre or rescale it and train again",
                split.threshold
            ),
        }
    }
}
