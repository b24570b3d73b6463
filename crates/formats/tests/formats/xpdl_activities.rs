use ontide_expr::Value;
use ontide_model::{Binding, Code, Direction, FieldType, Kind, Package, Severity};

use crate::support::*;

const DECLARATIONS: &str = r#"
    <TypeDeclarations><TypeDeclaration Id="Way"><EnumerationType>
      <EnumerationValue Name="card"/><EnumerationValue Name="cash"/></EnumerationType></TypeDeclaration></TypeDeclarations>
    <Participants>
      <Participant Id="ann"><ParticipantType Type="HUMAN"/></Participant>
      <Participant Id="sales"><ParticipantType Type="ROLE"/></Participant>
      <Participant Id="shop"><ParticipantType Type="SYSTEM"/></Participant></Participants>
    <Applications>
      <Application Id="pay"><FormalParameters>
        <FormalParameter Id="amount" Mode="IN"><Description>Amount</Description></FormalParameter>
        <FormalParameter Id="by" Name="Pay by" Mode="OUT"><DataType><DeclaredType Id="Way"/></DataType></FormalParameter>
      </FormalParameters></Application>
      <Application Id="swap"><FormalParameters><FormalParameter Id="way"/><FormalParameter Id="n"/></FormalParameters>
        <ExtendedAttributes><ExtendedAttribute Name="ontide:topic" Value="swapping"/></ExtendedAttributes></Application>
    </Applications>
    <DataFields>
      <DataField Id="n"><DataType><BasicType Type="INTEGER"/></DataType><InitialValue> 3 </InitialValue></DataField>
      <DataField Id="way"><DataType><DeclaredType Id="Way"/></DataType></DataField></DataFields>"#;

fn activity(content: &str) -> Package {
    xpdl(XPDL_2, DECLARATIONS, &format!("<Activity Id='a'>{content}</Activity>"), "")
}

fn calling(tag: &str, id: &str, actuals: &[&str]) -> String {
    let actuals: String = actuals.iter().map(|actual| format!("<ActualParameter>{actual}</ActualParameter>")).collect();
    format!("<Implementation><{tag} Id='{id}'><ActualParameters>{actuals}</ActualParameters></{tag}></Implementation>")
}

fn extended(name: &str, value: &str) -> String {
    format!("<ExtendedAttributes><ExtendedAttribute Name='{name}' Value='{value}'/></ExtendedAttributes>")
}

#[test]
fn the_performer_and_the_modes_decide_who_works() {
    let tool = calling("Tool", "pay", &["n", "way"]);
    let automatic = "<StartMode><Automatic/></StartMode><FinishMode><Automatic/></FinishMode>";
    for (implementation, rest, expected) in [
        (&*tool, "", "serviceTask"),
        (&tool, "<Performer>shop</Performer>", "serviceTask"),
        (&tool, "<Performers><Performer>sales</Performer></Performers>", "userTask"),
        (&tool, &format!("<Performer>sales</Performer>{automatic}"), "serviceTask"),
        ("<Implementation><No/></Implementation>", "<Performer>shop</Performer>", "task"),
        ("<Implementation><No/></Implementation>", "<Performer>ann</Performer>", "userTask"),
        ("<Implementation><No/></Implementation>", "<FinishMode><Manual/></FinishMode>", "userTask"),
        ("<Implementation><Task><TaskUser/></Task></Implementation>", "", "userTask"),
        ("<Implementation><Task><TaskService/></Task></Implementation>", "", "serviceTask"),
        (
            "<Implementation><Task><TaskScript><Script>n++</Script></TaskScript></Task></Implementation>",
            "",
            "scriptTask",
        ),
    ] {
        let package = activity(&format!("{implementation}{rest}"));
        assert_clean(&package);
        assert_eq!(node(&package, "a").type_name, expected, "{implementation}{rest}");
    }
}

#[test]
fn a_person_is_assigned_and_a_role_is_offered() {
    for (performer, assignee, groups) in
        [("ann", &["ann"][..], &[][..]), ("way", &["var way"], &[]), ("sales", &[], &["sales"])]
    {
        let package = activity(&format!("<Performer>{performer}</Performer>"));
        let Kind::UserTask(task) = &node(&package, "a").kind else { panic!() };
        assert_eq!(show_all(&task.assignee), assignee);
        assert_eq!(show_all(&task.candidate_groups), groups);
    }
    assert_eq!(activity("<Performer>sales</Performer>").processes[0].participants[1].performs, ["a"]);
}

#[test]
fn the_topic_is_the_nearest_that_is_named() {
    let swap = calling("Tool", "swap", &["1", "2"]);
    assert_eq!(topic(&activity(&(swap.clone() + &extended("ontide:topic", "own"))), "a"), "own");
    assert_eq!(topic(&activity(&swap), "a"), "swapping");
    assert_eq!(topic(&activity(&calling("Tool", "pay", &["1", "way"])), "a"), "pay");
    assert_eq!(topic(&activity("<Implementation><Task><TaskService/></Task></Implementation>"), "a"), "a");
}

#[test]
fn parameters_become_local_variables_and_fields() {
    let listed = extended("VariableToProcess_VIEW", "n");
    let package = activity(&format!("{}<Performer>ann</Performer>{listed}", calling("Tool", "pay", &["n * 2", "way"])));
    let node = node(&package, "a");
    assert_eq!(show_mappings(&node.inputs), ["amount = n * 2", "by = var way"]);
    let returns: Vec<_> = node.returns.iter().map(|it| (&*it.local, &*it.target, &it.kind)).collect();
    assert_eq!((returns, node.outputs.len()), (vec![("by", "way", &node.fields[1].kind)], 0));
    let fields: Vec<_> =
        node.fields.iter().map(|field| (&*field.name, field.label.as_deref(), field.read_only)).collect();
    assert_eq!(fields, [("amount", Some("Amount"), true), ("by", Some("Pay by"), false), ("n", None, true)]);
    assert_eq!(node.fields[1].kind, FieldType::Choice(vec!["card".into(), "cash".into()]));
}

#[test]
fn one_parameter_does_not_hide_the_data_of_the_next() {
    let package = activity(&calling("Tool", "swap", &["n", "way"]));
    assert_eq!(show_mappings(&node(&package, "a").inputs), ["n#actual = var way", "way = var n", "n = var n#actual"]);
}

#[test]
fn a_process_inherits_the_data_that_it_does_not_declare_itself() {
    let process = r#"<FormalParameters><FormalParameter Id="result" Mode="OUT"/></FormalParameters>
        <DataFields><DataField Id="way"><InitialValue>post</InitialValue></DataField></DataFields>
        <Activities><Activity Id="a"/></Activities>"#;
    let package = read(&xpdl_text(XPDL_1, DECLARATIONS, process));
    assert_clean(&package);
    let process = &package.processes[0];
    let data: Vec<_> =
        process.data.iter().map(|it| (&*it.name, it.default.as_ref().and_then(|it| it.as_constant()))).collect();
    assert_eq!(data, [("n", Some(&Value::Long(3))), ("way", Some(&"post".into())), ("result", None)]);
    assert_eq!((&*process.parameters[0].name, process.parameters[0].direction), ("result", Direction::Out));
}

#[test]
fn a_sub_flow_is_bound_to_its_own_package() {
    let (near, far) = (activity(&calling("SubFlow", "p", &[])), activity(&calling("SubFlow", "far", &["n", "n + 1"])));
    let (Kind::Call(near), Kind::Call(far)) = (&node(&near, "a").kind, &node(&far, "a").kind) else { panic!() };
    assert!(matches!((&near.binding, &far.binding), (Binding::Deployment, Binding::Latest)));
    assert_eq!(show_all(&far.arguments), ["var n", "n + 1"]);
}

#[test]
fn a_loop_is_read_in_either_spelling() {
    for standard in [" LoopCondition='n > 0'>", "><LoopCondition>n > 0</LoopCondition>"] {
        let package = activity(&format!(
            "<Loop LoopType='Standard'><LoopStandard TestTime='Before'{standard}</LoopStandard></Loop>"
        ));
        let repeat = node(&package, "a").repeat.as_ref().unwrap();
        assert_eq!((show_all(&repeat.condition), repeat.test_before), (vec!["n > 0".into()], true));
    }
}

#[test]
fn deprecated_elements_keep_their_meaning() {
    let package = activity(&format!("<Implementation><old:Tool xmlns:old='{XPDL_1}' Id='pay'/></Implementation>"));
    assert_eq!(topic(&package, "a"), "pay");
}

#[test]
fn what_cannot_run_is_named() {
    for (content, words) in [
        ("<Implementation><SubFlow Id='p' Execution='ASYNCHR'/></Implementation>", "asynchronous"),
        ("<Implementation><Tool Id='x'/><Tool Id='y'/></Implementation>", "second tool"),
        ("<Implementation><Task><TaskReceive/></Task></Implementation>", "TaskReceive"),
        ("<Deadline><DeadlineDuration>3 days</DeadlineDuration></Deadline>", "Deadline"),
        ("<Assignments><Assignment><Target>n</Target></Assignment></Assignments>", "Assignment"),
        ("<Loop LoopType='MultiInstance'><LoopMultiInstance/></Loop>", "LoopMultiInstance"),
        ("<Event><StartEvent Trigger='Message'/></Event>", "type Message"),
        ("<Route GatewayType='Complex'/>", "Complex"),
        ("<Route ExclusiveType='Event'/>", "event-based"),
        (&extended("ontide:deadline", "PT1H"), "ontide:deadline"),
    ] {
        assert_only(&activity(content), Severity::Error, Code::Unsupported, "a", words);
    }
    assert_only(&activity("<Limit>5</Limit>"), Severity::Warning, Code::Unsupported, "a", "not enforced");
}

#[test]
fn a_result_for_an_undeclared_field_is_noted() {
    let package = activity(&calling("Tool", "pay", &["n", "wya"]));
    assert_only(&package, Severity::Warning, Code::UnknownReference, "a", "'wya' is not a data field");
}

#[test]
fn the_words_of_an_enumeration_have_any_case_but_must_be_known() {
    let repeated =
        |time| activity(&format!("<Loop LoopType='standard'><LoopStandard TestTime='{time}' LoopMaximum='2'/></Loop>"));
    assert!(node(&repeated("before"), "a").repeat.as_ref().unwrap().test_before);
    assert_only(&repeated("first"), Severity::Error, Code::InvalidValue, "a", "'first'");
}

#[test]
fn parameters_must_match() {
    for (actuals, words) in [(&["n"][..], "has 2 formal"), (&["n", "n + 1"], "cannot receive")] {
        assert_only(&activity(&calling("Tool", "pay", actuals)), Severity::Error, Code::InvalidValue, "a", words);
    }
}
