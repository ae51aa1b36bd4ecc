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
