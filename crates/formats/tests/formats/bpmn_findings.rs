use ontide_model::{Code, Severity};

use crate::support::*;

fn extended(tag: &str, extensions: &str) -> String {
    format!("<{tag} id='a'><extensionElements>{extensions}</extensionElements></{tag}>")
}

fn guarded(condition: &str) -> String {
    format!("<task id='s'/><task id='t'/><sequenceFlow id='a' sourceRef='s' targetRef='t'>{condition}</sequenceFlow>")
}

fn timer(content: &str) -> String {
    format!(
        "<intermediateCatchEvent id='a'><timerEventDefinition>{content}</timerEventDefinition></intermediateCatchEvent>"
    )
}

#[test]
fn what_cannot_run_is_named() {
    for (content, words) in [
        ("<receiveTask id='a'/>", "receive task"),
        ("<transaction id='a'/>", "transaction"),
        ("<eventBasedGateway id='a'/>", "event-based gateway"),
        ("<subProcess id='a' triggeredByEvent='true'/>", "event sub-process"),
        ("<startEvent id='a'><signalEventDefinition/></startEvent>", "type signal"),
        ("<startEvent id='s'/><startEvent id='a'/>", "second start event"),
        ("<endEvent id='a'><messageEventDefinition/></endEvent>", "throwing a message"),
        ("<task id='a'><multiInstanceLoopCharacteristics c:collection='all'/></task>", "multiInstance"),
        ("<task id='a' isForCompensation='true'/>", "compensation"),
        ("<task id='a' startQuantity='2'/>", "startQuantity of 2"),
        ("<task id='a' o:deadline='PT1H'/>", "o:deadline"),
        ("<userTask id='a' c:skipExpression='${skip}'/>", "c:skipExpression"),
        ("<serviceTask id='a' c:class='org.example.Ship'/>", "org.example.Ship"),
        ("<serviceTask id='a' c:expression='${shipper.ship(execution)}'/>", "bean 'shipper'"),
        ("<businessRuleTask id='a' c:decisionRef='price' c:resultVariable='r'/>", "decision 'price'"),
        ("<scriptTask id='a' scriptFormat='groovy'><script>1</script></scriptTask>", "groovy"),
        (&extended("task", "<c:executionListener event='end' class='x'/>"), "c:executionListener"),
        (&extended("serviceTask", "<z:taskDefinition type='x'/>"), "zeebe:taskDefinition"),
        (&extended("parallelGateway", "<o:field id='x'/>"), "o:field"),
        (&timer("<timeCycle>R3/PT1H</timeCycle>"), "timer cycle"),
        (&guarded("<conditionExpression>= n > 1</conditionExpression>"), "FEEL"),
        (&guarded("<conditionExpression>bpmn:getDataObject('ok')</conditionExpression>"), "XPath"),
        (&guarded("<conditionExpression language='js' c:resource='rule.js'/>"), "c:resource"),
    ] {
        assert_only(&bpmn(content), Severity::Error, Code::Unsupported, "a", words);
    }
}

#[test]
fn faults_are_errors() {
    let attached = |host| {
        format!(
            "<startEvent id='s'/><boundaryEvent id='a' attachedToRef='{host}'><errorEventDefinition/></boundaryEvent>"
        )
    };
    for (content, code, words) in [
        ("<task id='a'/><task id='a'/>", Code::DuplicateId, "same id"),
        ("<task id='s'/><sequenceFlow id='a' sourceRef='s' targetRef='gone'/>", Code::UnknownReference, "'gone'"),
        ("<serviceTask id='a'/>", Code::Missing, "neither a topic"),
        ("<serviceTask id='a' c:type='external'/>", Code::Missing, "no topic"),
        ("<callActivity id='a'/>", Code::Missing, "calledElement"),
        ("<endEvent id='a'><errorEventDefinition/></endEvent>", Code::Missing, "no code"),
        (
            "<intermediateThrowEvent id='a'><linkEventDefinition name='x'/></intermediateThrowEvent>",
            Code::UnknownReference,
            "'x'",
        ),
        (
            "<scriptTask id='a' scriptFormat='js'><script>if (</script></scriptTask>",
            Code::InvalidExpression,
            "JavaScript",
        ),
        (&guarded("<conditionExpression>${n >}</conditionExpression>"), Code::InvalidExpression, "JUEL"),
        (&timer("<timeDuration>5 minutes</timeDuration>"), Code::InvalidValue, "5 minutes"),
        (&extended("task", "<o:field id='n' type='long' defaultValue='many'/>"), Code::InvalidValue, "'many'"),
        (&attached("gone"), Code::UnknownReference, "'gone'"),
        (&attached("s"), Code::Structure, "not an activity"),
    ] {
        assert_only(&bpmn(content), Severity::Error, code, "a", words);
    }
}

#[test]
fn what_camunda_runs_all_the_same_is_a_warning() {
    for (content, code, words) in [
        ("<task id='a'><standardLoopCharacteristics/></task>", Code::Missing, "runs once"),
        ("<task id='a' c:jobPriority='3'/>", Code::Unsupported, "c:jobPriority has no effect"),
        (&guarded("<conditionExpression>${stock.covers(n)}</conditionExpression>"), Code::Unsupported, "'stock'"),
        ("<exclusiveGateway id='a' default='gone'/>", Code::UnknownReference, "'gone'"),
        (
            "<endEvent id='e'/><task id='t'/><sequenceFlow id='a' sourceRef='e' targetRef='e'/>",
            Code::Structure,
            "never taken",
        ),
        ("<startEvent id='s'/><task id='a'/>", Code::Unreachable, "no path"),
        (
            &extended("task", "<c:failedJobRetryTimeCycle>often</c:failedJobRetryTimeCycle>"),
            Code::InvalidValue,
            "'often'",
        ),
    ] {
        assert_only(&bpmn(content), Severity::Warning, code, "a", words);
    }
}

#[test]
fn descriptions_are_skipped_quietly() {
    assert_clean(&bpmn(
        r#"<task id="a" c:exclusive="true" c:modelerTemplate="t" xmlns:x="urn:x" x:colour="red"><extensionElements>
        <x:shape/></extensionElements><dataOutputAssociation><targetRef>d</targetRef></dataOutputAssociation></task>
        <dataObject id="d"/><textAnnotation id="n"><text>note</text></textAnnotation>"#,
    ));
}

#[test]
fn the_faults_of_a_drawing_do_not_stop_its_file() {
    let package = read(&definitions(
        "<process id='drawing' isExecutable='false'><receiveTask id='r'/></process><process id='p'><task id='a'/></process>",
    ));
    let codes: Vec<_> = package.findings.iter().map(|finding| finding.code).collect();
    assert_eq!(codes, [Code::NotExecutable, Code::Unsupported]);
    assert!(package.is_executable());
}

#[test]
fn a_finding_reads_like_a_compilers() {
    assert_eq!(
        bpmn("\n  <serviceTask id='ship' c:type='external'/>").findings[0].describe("shop.bpmn"),
        "shop.bpmn:3:3: error[missing] 'ship': the external task has no topic; set camunda:topic"
    );
}

fn with_condition(attributes: &str, condition: &str) -> ontide_model::Package {
    bpmn(&format!(
        "<task id='a'/><task id='b'/><sequenceFlow id='f' sourceRef='a' targetRef='b'>
        <conditionExpression {attributes}>{condition}</conditionExpression></sequenceFlow>"
    ))
}

#[test]
fn a_condition_must_compare() {
    for condition in ["a = 1", "b || (a = 1);", "var b = 1\na = b", "if (a = 1) true; else false"] {
        assert_only(
            &with_condition("language='js'", condition),
            Severity::Error,
            Code::InvalidExpression,
            "f",
            "assigns",
        );
    }
    for condition in ["a == '='", "var b = 1; a >= b;", "b = 1\na != b", "a.some(x => { y = x; return y })"] {
        assert_clean(&with_condition("language='js'", condition));
    }
}

#[test]
fn java_in_a_script_is_noted() {
    for (script, name) in
        [("Java.type('a')", "'Java.type'"), ("S(a)", "'S()'"), ("new java.util.Date().x", "'java.util.Date'")]
    {
        assert_only(&with_condition("language='js'", script), Severity::Warning, Code::Unsupported, "f", name);
    }
    assert_clean(&with_condition("language='js'", "org.name == 'java.util.Date' || a.S(1)"));
}

#[test]
fn a_refusal_says_what_the_file_holds() {
    assert_only(&with_condition("", "bpmn:getDataObject('a') = 'b'"), Severity::Error, Code::Unsupported, "f", "XPath");
    let package = read(&definitions(
        "<signal id='go'/><process id='p'><startEvent id='s'><eventDefinitionRef>go</eventDefinitionRef></startEvent></process>",
    ));
    assert_only(&package, Severity::Error, Code::UnknownReference, "s", "'go' is a <signal>");
}
