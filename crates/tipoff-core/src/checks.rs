/// Writes the crate-private helpers that make each named variant of an error type.
///
/// | Variant | Gives |
/// |---|---|
/// | `Param { name, need, got }` | `Error::param`, and `require(holds, name, need, got)`. Write `holds` so that NaN fails it |
/// | `Shape { what, need, got }` | `require_size(what, need, got)` |
/// | `Limit { what, limit, got }` | `require_within(what, limit, got)` |
/// | `Value { row, col, need, got }` | `require_cells(x, need, holds)`, which names the first cell of an `ndarray` view that fails |
/// | `Cancelled` | `From<`[`Cancelled`](crate::Cancelled)`>` |
///
/// ```
/// #[derive(Debug, PartialEq)]
/// enum Error {
///     Param { name: &'static str, need: &'static str, got: String },
///     Limit { what: &'static str, limit: usize, got: usize },
/// }
/// tipoff_core::checks!(Error: Param, Limit);
///
/// let check = |rate: f64| require(rate > 0.0, "rate", "above 0", rate);
/// assert_eq!(check(0.5), Ok(()));
/// assert_eq!(check(-1.0), Err(Error::Param { name: "rate", need: "above 0", got: "-1.0".into() }));
/// assert_eq!(require_within("rows", 9, 10), Err(Error::Limit { what: "rows", limit: 9, got: 10 }));
/// ```
#[macro_export]
macro_rules! checks {
    ($error:ty: Param) => {
        impl $error {
            pub(crate) fn param(
                name: &'static str,
                need: &'static str,
                got: impl ::std::fmt::Debug,
            ) -> Self {
                Self::Param { name, need, got: ::std::format!("{got:?}") }
            }
        }

        pub(crate) fn require(
            holds: bool,
            name: &'static str,
            need: &'static str,
            got: impl ::std::fmt::Debug,
        ) -> ::std::result::Result<(), $error> {
            if holds { Ok(()) } else { Err(<$error>::param(name, need, got)) }
        }
    };
    ($error:ty: Shape) => {
        pub(crate) fn require_size(
            what: &'static str,
            need: usize,
            got: usize,
        ) -> ::std::result::Result<(), $error> {
            type Fault = $error;
            if need == got { Ok(()) } else { Err(Fault::Shape { what, need, got }) }
        }
    };
    ($error:ty: Limit) => {
        pub(crate) fn require_within(
            what: &'static str,
            limit: usize,
            got: usize,
        ) -> ::std::result::Result<(), $error> {
            type Fault = $error;
            if got <= limit { Ok(()) } else { Err(Fault::Limit { what, limit, got }) }
        }
    };
    ($error:ty: Value) => {
        pub(crate) fn require_cells(
            x: ::ndarray::ArrayView2<f64>,
            need: &'static str,
            holds: impl Fn(f64) -> bool,
        ) -> ::std::result::Result<(), $error> {
            type Fault = $error;
            // The fold has no branch, so the usual case runs at the speed of memory.
            if x.fold(true, |all, &value| all & holds(value)) {
                return Ok(());
            }
            let culprit = x.indexed_iter().find(|(_, value)| !holds(**value));
            culprit.map_or(Ok(()), |((row, col), &got)| Err(Fault::Value { row, col, need, got }))
        }
    };
    ($error:ty: Cancelled) => {
        impl ::std::convert::From<$crate::Cancelled> for $error {
            fn from(_: $crate::Cancelled) -> Self {
                Self::Cancelled
            }
        }
    };
    ($error:ty: $first:ident, $($rest:ident),+) => {
        $crate::checks!($error: $first);
        $($crate::checks!($error: $rest);)+
    };
}
