/// Writes a chainable setter for each named field of a settings struct.
///
/// ```
/// #[derive(Default)]
/// struct Params { trees: usize }
/// tipoff_core::setters!(Params { trees: usize });
///
/// assert_eq!(Params::default().trees(5).trees, 5);
/// ```
#[macro_export]
macro_rules! setters {
    ($params:ty { $($field:ident: $kind:ty),* $(,)? }) => {
        impl $params {$(
            #[doc = concat!("Sets the `", stringify!($field), "` field.")]
            #[must_use]
            pub fn $field(mut self, $field: $kind) -> Self {
                self.$field = $field;
                self
            }
        )*}
    };
}

/// Writes the crate-private `require` and `Error::param`, for an error type with
/// the variant `Param { name, need, got }`. Write `holds` so that NaN fails it.
///
/// ```
/// #[derive(Debug, PartialEq)]
/// enum Error { Param { name: &'static str, need: &'static str, got: String } }
/// tipoff_core::param_checks!(Error);
///
/// let check = |rate: f64| require(rate > 0.0, "rate", "above 0", rate);
/// assert_eq!(check(0.5), Ok(()));
/// assert_eq!(check(-1.0), Err(Error::Param { name: "rate", need: "above 0", got: "-1.0".into() }));
/// ```
#[macro_export]
macro_rules! param_checks {
    ($error:ty) => {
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
}
