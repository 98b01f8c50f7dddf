//! The type of one band's value in one pixel.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

/// Evaluates `$body` with `$T` as the Rust type of a [`Sample`].
///
/// ```
/// use terra_reader::{Sample, with_sample_type};
///
/// assert_eq!(with_sample_type!(Sample::I16, T => T::MAX as f64), 32767.0);
/// ```
#[macro_export]
macro_rules! with_sample_type {
    ($sample:expr, $T:ident => $body:expr) => {
        $crate::with_sample_type!(
            $sample, $T, $body,
            U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64, I64 i64, F32 f32, F64 f64
        )
    };
    ($sample:expr, $T:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $sample {
            $($crate::Sample::$variant => {
                type $T = $type;
                #[allow(clippy::unnecessary_cast)]
                $body
            })*
        }
    };
}

impl Sample {
    /// The narrowest unsigned integer that holds so many bits.
    pub(crate) fn unsigned(bits: u32) -> Self {
        match bits {
            ..=8 => Self::U8,
            9..=16 => Self::U16,
            17..=32 => Self::U32,
            _ => Self::U64,
        }
    }

    /// The narrowest signed integer that holds so many bits.
    pub(crate) fn signed(bits: u32) -> Self {
        match bits {
            ..=8 => Self::I8,
            9..=16 => Self::I16,
            17..=32 => Self::I32,
            _ => Self::I64,
        }
    }

    pub fn bytes(self) -> usize {
        with_sample_type!(self, T => size_of::<T>())
    }

    /// The sample at `index` in a row.
    pub fn value(self, row: &[u8], index: usize) -> f64 {
        with_sample_type!(self, T => {
            let bytes = &row[index * size_of::<T>()..][..size_of::<T>()];
            bytemuck::pod_read_unaligned::<T>(bytes) as f64
        })
    }
}
