//! From bytes to text, in the encoding that the file states.

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use ontide_model::{Code, Finding};
use quick_xml::{Reader, events::Event};

use super::position::{Cursor, START};
use super::{EXPORT_FIX, MAX_FILE_BYTES};

const SAVE_FIX: &str = "save the file as UTF-8, and declare encoding=\"UTF-8\"";

pub(crate) fn decode(bytes: &[u8]) -> Result<String, Box<Finding>> {
    if bytes.len() > MAX_FILE_BYTES {
        let message = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
        return Err(Finding::error(Code::Limit, START, message, "split it, or remove embedded images").into());
    }
    let encoding = stated_encoding(bytes)?;
    let mut decoder = encoding.new_decoder_with_bom_removal();
    let capacity = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut text = String::with_capacity(capacity.unwrap_or_default());
    let (outcome, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    if !text.trim_start().starts_with('<') {
        let message = if bytes.trim_ascii().is_empty() { "the file is empty" } else { "the file is not XML" };
        return Err(Finding::error(Code::UnknownFormat, START, message, EXPORT_FIX).into());
    }
    if outcome != DecoderResult::InputEmpty {
        let message = format!("the bytes here are not {}, the encoding of the file", encoding.name());
        let fix = "name the file's real encoding in its XML declaration, or save it as UTF-8";
        return Err(Finding::error(Code::Encoding, Cursor::new(&text).advance_to(text.len()), message, fix).into());
    }
    Ok(text)
}

/// XML 1.0, appendix F: a byte order mark or a 16-bit `<?` decides, then the declaration, and else it is UTF-8.
fn stated_encoding(bytes: &[u8]) -> Result<&'static Encoding, Box<Finding>> {
    match quick_xml::encoding::detect_encoding(bytes) {
        Some(quick_xml::encoding::DetectedEncoding::AsciiCompatible) => {}
        other => return Ok(other.map_or(UTF_8, |detected| detected.encoding())),
    }
    let head = bytes.split_inclusive(|&byte| byte == b'>').next().unwrap_or_default();
    let head = String::from_utf8_lossy(head);
    let Ok(Event::Decl(declaration)) = Reader::from_str(&head).read_event() else { return Ok(UTF_8) };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(UTF_8) };
    let message = match Encoding::for_label_no_replacement(label.as_bytes()) {
        Some(encoding) if encoding.is_ascii_compatible() => return Ok(encoding),
        Some(_) => format!("the file declares the encoding '{label}', but is not stored in it"),
        None => format!("the declared encoding '{label}' is unknown"),
    };
    Err(Finding::error(Code::Encoding, START, message, SAVE_FIX).into())
}
