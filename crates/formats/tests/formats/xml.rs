use encoding_rs::Encoding;
use ontide_formats::MAX_FILE_BYTES;
use ontide_model::{Code, Position};

use crate::support::*;

fn declared(encoding: &str, name: &str) -> String {
    let model = definitions(&format!("\n<process id=\"p\">\n<task id=\"{name}\" name=\"{name}\"/></process>"));
    format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>{model}")
}

fn assert_reads(bytes: &[u8], name: &str) {
    let package = ontide_formats::read(bytes).unwrap();
    assert_clean(&package);
    assert_eq!(node(&package, name).name.as_deref(), Some(name));
}

#[test]
fn the_declared_encoding_is_used() {
    for (label, name) in
        [("UTF-8", "审批"), ("GBK", "审批"), ("gb2312", "审批"), ("Shift_JIS", "承認"), ("ISO-8859-1", "Prüfung")]
    {
        let encoding = Encoding::for_label(label.as_bytes()).unwrap();
        assert_reads(&encoding.encode(&declared(label, name)).0, name);
    }
}

#[test]
fn utf_16_is_read_in_either_byte_order() {
    for text in [declared("UTF-16", "审批"), format!("\u{feff}{}", declared("UTF-16", "审批"))] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_reads(&text.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>(), "审批");
        }
    }
}

#[test]
fn a_byte_order_mark_wins_over_the_declaration() {
    assert_reads(format!("\u{feff}{}", declared("ISO-8859-1", "审批")).as_bytes(), "审批");
}

#[test]
fn no_encoding_is_guessed() {
    let finding = refusal(encoding_rs::GBK.encode(&declared("UTF-8", "审批")).0);
    assert_eq!((finding.code, finding.position), (Code::Encoding, Position { line: 4, column: 11 }));
    for label in ["UTF-16", "Klingon"] {
        let finding = refusal(declared(label, "a"));
        assert!(finding.code == Code::Encoding && finding.message.contains(label), "{finding:?}");
    }
}

#[test]
fn prefixes_mean_nothing() {
    for vendor in
        ["camunda.org/schema/1.0/bpmn", "operaton.org/schema/1.0/bpmn", "activiti.org/bpmn", "flowable.org/bpmn"]
    {
        let package = read(&format!(
            r#"<流:definitions xmlns:流="{BPMN}" xmlns:bpmn="http://{vendor}" xmlns:camunda="urn:other"><流:process id="p">
            <流:serviceTask id="a" camunda:topic="wrong" bpmn:type="external" bpmn:topic="right"/>
            <camunda:task id="b"/></流:process></流:definitions>"#
        ));
        assert_clean(&package);
        assert_eq!((topic(&package, "a").as_str(), package.counts.activities), ("right", 1));
    }
}

#[test]
fn other_files_are_of_unknown_format() {
    let others: [&[u8]; 7] = [
        b"",
        b"{\"a\": 1}",
        b"\x89PNG\r\n\x1a\n\xff",
        b"<svg/>",
        b"<definitions xmlns='https://www.omg.org/spec/DMN/20191111/MODEL/'/>",
        b"<Package><Name>zip</Name></Package>",
        b"<!DOCTYPE html><html><br></html>",
    ];
    for bytes in others {
        assert_eq!(refusal(bytes).code, Code::UnknownFormat, "{}", bytes.escape_ascii());
    }
}

#[test]
fn truncation_at_any_byte_is_refused() {
    let text = declared("UTF-8", "审批")
        .replace("<task", "<!-- a > b --><documentation><![CDATA[>]]>&amp;</documentation><task");
    for length in 1..text.len() {
        let finding = refusal(&text.as_bytes()[..length]);
        assert!(matches!(finding.code, Code::MalformedXml | Code::Encoding), "{length}: {finding:?}");
        assert_well_spoken(&finding);
    }
    assert_eq!(refusal(&text[..text.len() - 20]).message, "the file is truncated");
}

#[test]
fn malformed_xml_is_refused_at_its_line() {
    for fault in
        ["<a></b>", "<a x='1' x='2'/>", "<a x=1/>", "<y:a/>", "<a>&nbsp;</a>", "<a>x & y</a>", "<?xml version='1.0'?>"]
    {
        let finding = refusal(definitions(&format!("\n{fault}\n")));
        assert_eq!((finding.code, finding.position.line), (Code::MalformedXml, 3), "{finding:?}");
    }
}

#[test]
fn a_dtd_is_refused() {
    for doctype in ["<!DOCTYPE definitions [<!ENTITY a 'b'>]>", "<!DOCTYPE definitions SYSTEM 'absent.dtd'>"] {
        let finding = refusal(format!("\n{doctype}{}", definitions("")));
        assert_eq!((finding.code, finding.position.line), (Code::Dtd, 2));
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    let many = |count, each: fn(usize) -> String| (0..count).map(each).collect::<String>();
    for (content, words) in [
        (" ".repeat(MAX_FILE_BYTES), "32 MiB"),
        ("<a>".repeat(100_000), "256 levels"),
        ("<a/>".repeat(1_000_000), "1000000 elements"),
        (format!("<a{}/>", many(257, |index| format!(" a{index}=''"))), "256 attributes"),
        (many(200, |index| format!("<a xmlns:a{index}='a' xmlns:b{index}='b'>")), "256 namespace"),
        (format!("<a id='{}'/>", "a".repeat(1025)), "1024 bytes"),
        ("<process/>".repeat(10_001), "10000 processes"),
    ] {
        let finding = refusal(definitions(&content));
        assert!(finding.code == Code::Limit && finding.message.contains(words), "{finding:?}");
    }
}

#[test]
fn the_deepest_files_fit_a_small_stack() {
    let read_deep = || {
        let opening: String = (0..254).map(|level| format!("<subProcess id='s{level}'>")).collect();
        assert_clean(&bpmn(&(opening + &"</subProcess>".repeat(254))));
        let lists = "<c:list>".repeat(250) + &"</c:list>".repeat(250);
        let mapping = format!("<c:inputOutput><c:inputParameter name='x'>{lists}</c:inputParameter></c:inputOutput>");
        assert_clean(&bpmn(&format!("<task id='a'><extensionElements>{mapping}</extensionElements></task>")));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(read_deep).unwrap().join().unwrap();
}

#[test]
fn columns_count_characters_in_one_long_line() {
    let tasks: String = (0..100_000).map(|index| format!("<task id='务{index:06}'/>")).collect();
    let package = bpmn(&format!("\n{tasks}"));
    assert_eq!(node(&package, "务099999").position, Position { line: 3, column: 99_999 * 20 + 1 });
}

#[test]
fn any_line_ending_starts_a_line() {
    for ending in ["\n", "\r\n", "\r"] {
        let package = read(&declared("UTF-8", "a").replace('\n', ending));
        assert_eq!(node(&package, "a").position, Position { line: 4, column: 1 });
    }
}
