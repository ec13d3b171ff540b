//! Reading `pytorch_model.bin`. Its pickle is parsed as data, and nothing that it names is called.

use std::collections::HashMap;
use std::io::Cursor;

use candle_core::pickle::{Object, OpCode, Stack};
use candle_core::{DType, Device, Tensor};

use crate::error::Cause;

/// The pickled number that starts a file from before PyTorch 1.6.
const LEGACY_MAGIC: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";

/// A view of a storage, which other tensors may share.
pub(crate) struct TorchTensor<'a> {
    layout: Layout,
    storage: &'a [u8],
}

/// What the pickle says of a tensor. Offset and strides count elements.
struct Layout {
    storage_key: String,
    dtype: Option<DType>,
    element_bytes: usize,
    offset: usize,
    shape: Vec<usize>,
    strides: Vec<usize>,
}

type Layouts = Vec<(String, Layout)>;
type Storages<'a> = HashMap<String, &'a [u8]>;

/// The tensors of a state dictionary that `torch.save` wrote, by name.
pub(crate) fn read(file: &[u8]) -> Result<HashMap<String, TorchTensor<'_>>, Cause> {
    let (layouts, storages) = match file.strip_prefix(LEGACY_MAGIC) {
        Some(rest) => read_legacy(rest)?,
        None => read_zip(file)?,
    };
    let view = |(name, layout): (String, Layout)| match storages.get(&layout.storage_key) {
        Some(storage) if layout.bytes_needed().is_some_and(|n| n <= storage.len()) => {
            Ok((name, TorchTensor { layout, storage }))
        }
        _ => Err(format!("the values of {name} are missing").into()),
    };
    layouts.into_iter().map(view).collect()
}

fn read_zip(file: &[u8]) -> Result<(Layouts, Storages<'_>), Cause> {
    let mut archive = zip::ZipArchive::new(Cursor::new(file))?;
    let (mut pickle, mut storages) = (None, Storages::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index)?;
        if entry.compression() != zip::CompressionMethod::Stored {
            return Err("it is compressed, which torch.save never does".into());
        }
        let bytes = entry
            .data_start()
            .and_then(|start| file.get(start as usize..))
            .and_then(|rest| rest.get(..entry.compressed_size() as usize))
            .ok_or("it is cut short")?;
        let path = entry.name()?;
        match path.split('/').collect::<Vec<_>>()[..] {
            [_, "data.pkl"] => pickle = Some(bytes),
            [_, "data", key] => drop(storages.insert(key.into(), bytes)),
            [_, "byteorder"] if bytes != b"little" => return Err("it is big-endian".into()),
            _ => {}
        }
    }
    let state = unpickle(&mut pickle.ok_or("it has no data.pkl")?)?;
    Ok((layouts(state)?, storages))
}

/// Pickles of a version, the system, the state and the storages' keys; then each storage, after
/// its number of elements.
fn read_legacy(mut rest: &[u8]) -> Result<(Layouts, Storages<'_>), Cause> {
    for _ in ["version", "system"] {
        unpickle(&mut rest)?;
    }
    let layouts = layouts(unpickle(&mut rest)?)?;
    let Object::List(keys) = unpickle(&mut rest)? else {
        return Err("it has no list of storages".into());
    };
    let mut storages = Storages::new();
    for key in keys {
        let key = key.unicode().map_err(|_| "a storage has no name")?;
        let (_, layout) = layouts
            .iter()
            .find(|(_, layout)| layout.storage_key == key)
            .ok_or("it holds more than a dictionary of tensors")?;
        let (count, values) = rest.split_first_chunk().ok_or("it is cut short")?;
        let length = (u64::from_le_bytes(*count) as usize).saturating_mul(layout.element_bytes);
        let (storage, after) = values.split_at_checked(length).ok_or("it is cut short")?;
        storages.insert(key, storage);
        rest = after;
    }
    Ok((layouts, storages))
}

fn unpickle(bytes: &mut &[u8]) -> Result<Object, Cause> {
    let mut stack = Stack::empty();
    loop {
        // candle overflows on such a number.
        if matches!(bytes, [code, 9..=255, ..] if *code == OpCode::Long1 as u8) {
            return Err("it holds a number of over 64 bits".into());
        }
        if stack.read(bytes)? {
            return Ok(stack.finalize()?);
        }
    }
}

/// candle's own `into_tensor_info` panics on a short tuple, and refuses integer buffers.
fn layouts(state: Object) -> Result<Layouts, Cause> {
    let entries = state.dict().map_err(|_| "it is not a dictionary")?;
    let tensor = |(name, value): (Object, Object)| Some((name.unicode().ok()?, layout(&value)?));
    Ok(entries.into_iter().filter_map(tensor).collect())
}

fn layout(object: &Object) -> Option<Layout> {
    use Object::{Class, PersistentLoad, Reduce, Tuple, Unicode};
    let Reduce { callable, args } = object else {
        return None;
    };
    let (Class { class_name, .. }, Tuple(arguments)) = (&**callable, &**args) else {
        return None;
    };
    let number = |value: &Object| usize::try_from(value.clone().int_or_long().ok()?).ok();
    match (class_name.as_str(), &arguments[..]) {
        ("_rebuild_parameter", [tensor, ..]) => layout(tensor),
        ("_rebuild_tensor_v2", [PersistentLoad(id), offset, Tuple(shape), Tuple(strides), ..])
            if shape.len() == strides.len() =>
        {
            let Tuple(id) = &**id else { return None };
            let [_, Class { class_name, .. }, Unicode(key), ..] = &id[..] else {
                return None;
            };
            let (dtype, element_bytes) = element_type(class_name)?;
            Some(Layout {
                storage_key: key.clone(),
                dtype,
                element_bytes,
                offset: number(offset)?,
                shape: shape.iter().map(number).collect::<Option<_>>()?,
                strides: strides.iter().map(number).collect::<Option<_>>()?,
            })
        }
        _ => None,
    }
}

/// A storage's type if it is one that weights have, and the size of its elements.
fn element_type(class: &str) -> Option<(Option<DType>, usize)> {
    Some(match class.strip_suffix("Storage")? {
        "Double" => (Some(DType::F64), 8),
        "Float" => (Some(DType::F32), 4),
        "Half" => (Some(DType::F16), 2),
        "BFloat16" => (Some(DType::BF16), 2),
        "Long" => (None, 8),
        "Int" => (None, 4),
        "Short" => (None, 2),
        "Char" | "Byte" | "Bool" => (None, 1),
        _ => return None,
    })
}

impl Layout {
    /// The least length of the storage; `None` on overflow.
    fn bytes_needed(&self) -> Option<usize> {
        if self.shape.contains(&0) {
            return Some(0);
        }
        let mut last = self.offset;
        for (size, &stride) in self.shape.iter().zip(&self.strides) {
            last = last.checked_add((size - 1).checked_mul(stride)?)?;
        }
        last.checked_add(1)?.checked_mul(self.element_bytes)
    }
}

impl TorchTensor<'_> {
    pub(crate) fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// A contiguous copy on the CPU.
    pub(crate) fn load(&self) -> Result<Tensor, Cause> {
        let Layout { shape, strides, .. } = &self.layout;
        let dtype = self.layout.dtype.ok_or("a weight is stored as integers")?;
        if shape.contains(&0) {
            return Ok(Tensor::zeros(&shape[..], dtype, &Device::Cpu)?);
        }
        // The last dimensions that are contiguous are copied as runs.
        let (mut outer, mut run) = (shape.len(), 1);
        while outer > 0 && strides[outer - 1] == run {
            outer -= 1;
            run *= shape[outer];
        }
        let mut starts = vec![self.layout.offset];
        for (&size, &stride) in shape[..outer].iter().zip(strides) {
            let steps = |start: usize| (0..size).map(move |index| start + index * stride);
            starts = starts.into_iter().flat_map(steps).collect();
        }
        let size = self.layout.element_bytes;
        let run_at = |&start: &usize| &self.storage[start * size..][..run * size];
        let tensor = |bytes: &[u8]| Tensor::from_raw_buffer(bytes, dtype, shape, &Device::Cpu);
        Ok(match &starts[..] {
            [start] => tensor(run_at(start))?,
            _ => tensor(&starts.iter().map(run_at).collect::<Vec<_>>().concat())?,
        })
    }
}
