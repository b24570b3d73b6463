use ontide_expr::Expression;
use ontide_model::{Code, Finding, Graph, Kind, Mapping, Node, Package, Severity};

pub const BPMN: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";
pub const XPDL_1: &str = "http://www.wfmc.org/2002/XPDL1.0";
pub const XPDL_2: &str = "http://www.wfmc.org/2008/XPDL2.1";

pub fn read(text: &str) -> Package {
    ontide_formats::read(text.as_bytes()).unwrap()
}

pub fn refusal(bytes: impl AsRef<[u8]>) -> Finding {
    *ontide_formats::read(bytes.as_ref()).unwrap_err()
}

pub fn definitions(content: &str) -> String {
    format!(
        r#"<definitions xmlns="{BPMN}" xmlns:c="http://camunda.org/schema/1.0/bpmn" xmlns:o="urn:ontide:1"
        xmlns:z="http://camunda.org/schema/zeebe/1.0" xmlns:tns="urn:shop" targetNamespace="urn:shop">{content}</definitions>"#
    )
}

/// One executable process.
pub fn bpmn(content: &str) -> Package {
    read(&definitions(&format!(r#"<process id="p" isExecutable="true">{content}</process>"#)))
}

/// Flows for a path such as `a b c`, with ids such as `a-b`.
pub fn sequence(path: &str) -> String {
    along(path, |from, to| format!(r#"<sequenceFlow id="{from}-{to}" sourceRef="{from}" targetRef="{to}"/>"#))
}

pub fn transitions(path: &str) -> String {
    along(path, |from, to| transition(from, to, ""))
}

pub fn transition(from: &str, to: &str, content: &str) -> String {
    format!(r#"<Transition Id="{from}-{to}" From="{from}" To="{to}">{content}</Transition>"#)
}

fn along(path: &str, step: impl Fn(&str, &str) -> String) -> String {
    path.split(' ').zip(path.split(' ').skip(1)).map(|(from, to)| step(from, to)).collect()
}

pub fn xpdl_text(namespace: &str, declarations: &str, process: &str) -> String {
    format!(
        r#"<Package xmlns="{namespace}" Id="shop">{declarations}<WorkflowProcesses>
        <WorkflowProcess Id="p">{process}</WorkflowProcess></WorkflowProcesses></Package>"#
    )
}

pub fn xpdl(namespace: &str, declarations: &str, activities: &str, transitions: &str) -> Package {
    let process = format!("<Activities>{activities}</Activities><Transitions>{transitions}</Transitions>");
    read(&xpdl_text(namespace, declarations, &process))
}

pub fn data_field(id: &str, kind: &str, initial: &str) -> String {
    format!(
        "<DataField Id='{id}'><DataType><BasicType Type='{kind}'/></DataType><InitialValue>{initial}</InitialValue></DataField>"
    )
}

pub fn graph(package: &Package) -> &Graph {
    &package.processes[0].graph
}

pub fn node<'a>(package: &'a Package, id: &str) -> &'a Node {
    graph(package).node(id).unwrap_or_else(|| panic!("no node '{id}'"))
}

pub fn initial<'a>(package: &'a Package, sub_process: Option<&str>) -> Vec<&'a str> {
    let graph = graph(package);
    graph.initial(sub_process.and_then(|id| graph.find(id))).iter().map(|&index| &*graph[index].id).collect()
}

pub fn targets<'a>(package: &'a Package, id: &str) -> Vec<&'a str> {
    let graph = graph(package);
    graph.outgoing(graph.find(id).unwrap()).iter().map(|&flow| &*graph[flow].target).collect()
}

/// The value of a constant, `var NAME` for a variable, and else the source.
pub fn show(expression: &Expression) -> String {
    let variable = || expression.as_variable().map(|name| format!("var {name}"));
    expression.as_constant().map(ToString::to_string).or_else(variable).unwrap_or_else(|| expression.source().into())
}

pub fn show_all<'a>(expressions: impl IntoIterator<Item = &'a Expression>) -> Vec<String> {
    expressions.into_iter().map(show).collect()
}

pub fn show_mappings(mappings: &[Mapping]) -> Vec<String> {
    mappings.iter().map(|mapping| format!("{} = {}", mapping.target, show(&mapping.source))).collect()
}

pub fn topic(package: &Package, id: &str) -> String {
    let Kind::ExternalTask(task) = &node(package, id).kind else { panic!("'{id}' is no external task") };
    show(&task.topic)
}

#[track_caller]
pub fn assert_clean(package: &Package) {
    assert_eq!(package.findings, []);
}

/// The package has exactly one finding of this severity, and it is this one.
#[track_caller]
pub fn assert_only(package: &Package, severity: Severity, code: Code, element: &str, words: &str) {
    let found: Vec<_> = package.findings.iter().filter(|finding| finding.severity == severity).collect();
    let [finding] = found[..] else { panic!("expected one about '{words}': {:#?}", package.findings) };
    assert_eq!((finding.code, finding.element.as_deref()), (code, Some(element)), "{finding:?}");
    assert!(finding.message.contains(words), "{finding:?} does not say '{words}'");
    assert!(package.errors().next().is_none() || severity == Severity::Error, "{:#?}", package.findings);
}

pub fn assert_well_spoken(finding: &Finding) {
    assert!(finding.position.line >= 1 && finding.position.column >= 1, "{finding:?}");
    assert!(!finding.message.is_empty() && !finding.fix.is_empty() && !finding.fix.ends_with('.'), "{finding:?}");
}
