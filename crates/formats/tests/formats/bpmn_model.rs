use ontide_expr::Value;
use ontide_model::{Binding, Ending, FieldType, Join, Kind, Split, Timer, Trigger};

use crate::support::*;

#[test]
fn a_process_keeps_its_settings_lanes_and_data() {
    let package = read(&definitions(
        r#"<process id="p" name="Shop" c:versionTag="v1" c:historyTimeToLive="P30D" c:isStartableInTasklist="false">
        <documentation>Sells <!-- only -->books</documentation>
        <extensionElements><o:field id="数量" label="Copies" type="long" defaultValue="2"/></extensionElements>
        <laneSet><lane id="staff"><childLaneSet><lane id="clerk" name="Clerk"><flowNodeRef>a</flowNodeRef></lane>
        </childLaneSet></lane></laneSet><task id="a"/></process>"#,
    ));
    assert_clean(&package);
    let process = &package.processes[0];
    assert_eq!((process.name.as_deref(), process.documentation.as_deref()), (Some("Shop"), Some("Sells books")));
    assert_eq!((process.category.as_deref(), process.version_tag.as_deref()), (Some("urn:shop"), Some("v1")));
    assert_eq!((process.history_days, process.startable_in_tasklist, process.executable), (Some(30), false, true));
    assert_eq!(process.participants[1].performs, ["a"]);
    assert_eq!(process.data[0].name, "数量");
    assert_eq!(process.data[0].default.as_ref().unwrap().as_constant(), Some(&Value::Long(2)));
}

#[test]
fn an_unmarked_process_runs_only_if_no_other_is_marked() {
    let executable = |first: &str, second: &str| {
        let process = |id, mark| format!("<process id='{id}' {mark}><task id='{id}1'/></process>");
        let package = read(&definitions(&(process("a", first) + &process("b", second))));
        package.processes.iter().map(|process| process.executable).collect::<Vec<_>>()
    };
    assert_eq!(executable("", ""), [true, true]);
    assert_eq!(executable("", "isExecutable='true'"), [false, true]);
    assert_eq!(executable("", "isExecutable='false'"), [true, false]);
}

#[test]
fn gateways_keep_their_flows_in_order() {
    let package = bpmn(&format!(
        r#"<exclusiveGateway id="x" default="x-i"/><parallelGateway id="and"/><inclusiveGateway id="i"/><task id="t"/>{}
        <sequenceFlow sourceRef="x" targetRef="t"><conditionExpression> ${{n gt 1}} </conditionExpression></sequenceFlow>
        <sequenceFlow id="bare" sourceRef="x" targetRef="and"><conditionExpression>n lt 0</conditionExpression></sequenceFlow>
        <sequenceFlow id="js" sourceRef="t" targetRef="i"><conditionExpression language="JavaScript">n === 2</conditionExpression>
        </sequenceFlow>"#,
        sequence("x i")
    ));
    assert_clean(&package);
    assert_eq!(targets(&package, "x"), ["i", "t", "and"]);
    let flows = graph(&package).flows();
    assert!(flows[0].is_default && !flows[1].is_default);
    assert_eq!(show_all(flows.iter().flat_map(|flow| &flow.condition)), ["${n gt 1}", "n lt 0", "n === 2"]);
    let logic = ["x", "and", "i", "t"].map(|id| (node(&package, id).join, node(&package, id).split));
    let exclusive = (Join::Exclusive, Split::Exclusive);
    let (parallel, inclusive) = ((Join::Parallel, Split::Parallel), (Join::Inclusive, Split::Inclusive));
    assert_eq!(logic, [exclusive, parallel, inclusive, (Join::Exclusive, Split::Uncontrolled)]);
}

#[test]
fn a_sub_process_without_start_event_starts_at_its_sources() {
    let package = bpmn(&format!(
        r#"<startEvent id="s"/><subProcess id="sub"><task id="a"/><task id="b"/><task id="c"/>
        <boundaryEvent id="e" attachedToRef="a"><errorEventDefinition/></boundaryEvent>
        <intermediateThrowEvent id="go"><linkEventDefinition name="on"/></intermediateThrowEvent>
        <intermediateCatchEvent id="come"><linkEventDefinition name="on"/></intermediateCatchEvent>{}{}</subProcess>{}"#,
        sequence("a go"),
        sequence("come c"),
        sequence("s sub")
    ));
    assert_clean(&package);
    assert_eq!((initial(&package, None), initial(&package, Some("sub"))), (vec!["s"], vec!["a", "b"]));
    assert_eq!(targets(&package, "go"), ["come"]);
}

#[test]
fn timers_and_errors() {
    let package = read(&definitions(
        r#"<error id="e" errorCode="sold-out" c:errorMessage="none left"/>
        <timerEventDefinition id="shared"><timeDate>2030-01-31T09:00:00Z</timeDate></timerEventDefinition>
        <process id="p"><task id="t"/><endEvent id="stop"><terminateEventDefinition/></endEvent>
        <endEvent id="fail"><errorEventDefinition errorRef="tns:e"/></endEvent>
        <intermediateCatchEvent id="wait"><eventDefinitionRef>shared</eventDefinitionRef></intermediateCatchEvent>
        <boundaryEvent id="late" attachedToRef="tns:t" cancelActivity="false">
        <timerEventDefinition><timeDuration>PT5M</timeDuration></timerEventDefinition></boundaryEvent>
        <boundaryEvent id="catch" attachedToRef="t"><errorEventDefinition errorRef="undeclared" c:errorCodeVariable="why"/>
        </boundaryEvent></process>"#,
    ));
    assert_clean(&package);
    assert!(matches!(node(&package, "stop").kind, Kind::End(Ending::Terminate)));
    assert!(matches!(node(&package, "wait").kind, Kind::Timer(Timer::At(_))));
    let Kind::End(Ending::Error { code, message }) = &node(&package, "fail").kind else { panic!() };
    assert_eq!((&**code, show_all(message)), ("sold-out", vec!["none left".into()]));
    let Kind::Boundary(late) = &node(&package, "late").kind else { panic!() };
    assert!(late.host == "t" && !late.interrupting && matches!(late.trigger, Trigger::Timer(Timer::After(_))));
    let Kind::Boundary(catch) = &node(&package, "catch").kind else { panic!() };
    let Trigger::Error { code, code_variable, .. } = &catch.trigger else { panic!() };
    assert_eq!((code.as_deref(), code_variable.as_deref()), (Some("undeclared"), Some("why")));
}

#[test]
fn a_user_task_has_people_and_a_form() {
    let package = bpmn(
        r#"<userTask id="u" name="Check ${title}" c:candidateGroups="sales, ${team.substring(0, 2)}" c:dueDate="P1D">
        <extensionElements><c:formData><c:formField id="pay" label="Pay by" type="enum" defaultValue="card">
        <c:value id="card"/><c:value id="cash"/><c:validation><c:constraint name="required"/></c:validation></c:formField>
        </c:formData><c:formProperty id="shown" variable="total" type="long" writable="false"/>
        <o:field id="ok" type="boolean"/></extensionElements>
        <humanPerformer><resourceAssignmentExpression><formalExpression>ann</formalExpression>
        </resourceAssignmentExpression></humanPerformer>
        <potentialOwner><resourceAssignmentExpression><formalExpression>user(bo), group(it), desk</formalExpression>
        </resourceAssignmentExpression></potentialOwner></userTask>"#,
    );
    assert_eq!(package.errors().count(), 0);
    let node = node(&package, "u");
    let Kind::UserTask(task) = &node.kind else { panic!() };
    assert_eq!(
        show_all([&task.name, &task.assignee, &task.due].into_iter().flatten()),
        ["Check ${title}", "ann", "P1D"]
    );
    assert_eq!(show_all(&task.candidate_users), ["bo"]);
    assert_eq!(show_all(&task.candidate_groups), ["sales", "${team.substring(0, 2)}", "it", "desk"]);
    let fields: Vec<_> = node.fields.iter().map(|field| (&*field.name, field.required, field.read_only)).collect();
    assert_eq!(fields, [("pay", true, false), ("total", false, true), ("ok", false, false)]);
    assert_eq!(node.fields[0].kind, FieldType::Choice(vec!["card".into(), "cash".into()]));
}

#[test]
fn external_tasks_inherit_the_priority_of_their_process() {
    let package = read(&definitions(
        r#"<process id="p" c:taskPriority="5"><sendTask id="a" c:type="external" c:topic="mail" c:taskPriority="9"/>
        <endEvent id="b"><messageEventDefinition c:type="external" c:topic="tell"/></endEvent></process>"#,
    ));
    assert_clean(&package);
    for (id, expected) in [("a", ["mail", "9"]), ("b", ["tell", "5"])] {
        let Kind::ExternalTask(task) = &node(&package, id).kind else { panic!() };
        assert_eq!(show_all([&task.topic].into_iter().chain(&task.priority)), expected);
    }
}

#[test]
fn scripts_loops_and_mappings() {
    let package = bpmn(
        r#"<serviceTask id="sum" c:expression="${a + b}" c:resultVariable="c"/>
        <scriptTask id="s" scriptFormat="javascript" c:asyncAfter="true"><extensionElements><c:inputOutput>
        <c:inputParameter name="text"> hello </c:inputParameter><c:inputParameter name="nothing"/>
        <c:outputParameter name="twice"><c:script scriptFormat="js">2 * n</c:script></c:outputParameter>
        </c:inputOutput><c:properties><c:property name="size" value="A4"/></c:properties></extensionElements>
        <standardLoopCharacteristics testBefore="true" loopMaximum="3"><loopCondition>${more}</loopCondition>
        </standardLoopCharacteristics><script>n = 1</script></scriptTask>"#,
    );
    assert_clean(&package);
    let Kind::Script(sum) = &node(&package, "sum").kind else { panic!() };
    assert_eq!((sum.body.source(), sum.result_variable.as_deref()), ("${a + b}", Some("c")));
    let task = node(&package, "s");
    assert_eq!(show_mappings(&task.inputs), ["text = hello", "nothing = null"]);
    assert_eq!(show_mappings(&task.outputs), ["twice = 2 * n"]);
    assert_eq!((task.async_before, task.async_after), (false, true));
    assert_eq!(task.properties, [("size".into(), "A4".into())]);
    let repeat = task.repeat.as_ref().unwrap();
    assert_eq!((repeat.test_before, repeat.maximum, repeat.condition.is_some()), (true, Some(3), true));
}

#[test]
fn retry_cycles_count_attempts() {
    for (cycle, attempts, delays) in [("R5/PT1M", 5, 1), ("PT1M", 2, 1), ("PT1M, PT5M,PT1H", 4, 3)] {
        let cycle = format!("<c:failedJobRetryTimeCycle>{cycle}</c:failedJobRetryTimeCycle>");
        let package =
            bpmn(&format!("<task id='a' c:async='true'><extensionElements>{cycle}</extensionElements></task>"));
        let retries = node(&package, "a").retries.as_ref().unwrap();
        assert_eq!((retries.attempts, retries.delays.len()), (attempts, delays));
        assert!(node(&package, "a").async_before);
    }
}

#[test]
fn a_call_passes_variables_both_ways() {
    let package = bpmn(
        r#"<callActivity id="c" calledElement="tns:ship" c:calledElementBinding="version" c:calledElementVersion="2">
        <extensionElements><c:in businessKey="order-${n}"/><c:in source="a" target="b"/><c:in variables="all" local="true"/>
        <c:out sourceExpression="${x + 1}" target="y"/></extensionElements></callActivity>"#,
    );
    assert_clean(&package);
    let Kind::Call(call) = &node(&package, "c").kind else { panic!() };
    let Binding::Version(version) = &call.binding else { panic!() };
    assert_eq!(show_all([&call.process, version].into_iter().chain(&call.business_key)), ["ship", "2", "order-${n}"]);
    assert_eq!(show_mappings(call.inputs[0].mapping.as_slice()), ["b = var a"]);
    assert!(call.inputs[1].mapping.is_none() && call.inputs[1].local);
    assert_eq!(show_mappings(call.outputs[0].mapping.as_slice()), ["y = ${x + 1}"]);
}
