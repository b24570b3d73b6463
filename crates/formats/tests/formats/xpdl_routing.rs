use ontide_model::{Code, Ending, Join, Kind, Severity, Split, Timer};

use crate::support::*;

const N: &str = "<DataFields><DataField Id='n'/></DataFields>";

fn plain(ids: &str) -> String {
    ids.split(' ').map(|id| format!("<Activity Id='{id}'/>")).collect()
}

fn restricted(id: &str, restriction: &str) -> String {
    let restrictions = format!(
        "<TransitionRestrictions><TransitionRestriction>{restriction}</TransitionRestriction></TransitionRestrictions>"
    );
    format!("<Activity Id='{id}'><Route/>{restrictions}</Activity>")
}

fn when(from: &str, to: &str, condition: &str) -> String {
    transition(from, to, &format!("<Condition Type='CONDITION'>{condition}</Condition>"))
}

fn event(id: &str, content: &str) -> String {
    format!("<Activity Id='{id}'><Event>{content}</Event></Activity>")
}

fn block(id: &str, set: &str) -> String {
    format!("<Activity Id='{id}'><BlockActivity ActivitySetId='{set}'/></Activity>")
}

fn with_sets(sets: &[(String, String)], activities: &str) -> String {
    let set = |(id, content): &(String, String)| format!("<ActivitySet Id='{id}'>{content}</ActivitySet>");
    let sets: String = sets.iter().map(set).collect();
    xpdl_text(XPDL_2, "", &format!("<ActivitySets>{sets}</ActivitySets><Activities>{activities}</Activities>"))
}

#[test]
fn every_version_is_recognised() {
    for namespace in [XPDL_1, XPDL_2, "http://www.wfmc.org/2004/XPDL2.0alpha", "http://www.wfmc.org/2009/XPDL2.2", ""] {
        let package = xpdl(namespace, "", &plain("a b"), &transitions("a b"));
        assert_clean(&package);
        assert_eq!((package.counts.activities, package.counts.flows, initial(&package, None)), (2, 1, vec!["a"]));
    }
}

#[test]
fn a_split_tries_its_transitions_in_the_order_that_it_lists() {
    let split =
        "<Split Type='XOR'><TransitionRefs><TransitionRef Id='x-b'/><TransitionRef Id='x-a'/></TransitionRefs></Split>";
    let otherwise = transition("x", "c", "<Condition Type='OTHERWISE'/>");
    let flows = otherwise + &when("x", "a", "n.equals('a');") + &when("x", "b", "<Expression>n > 1</Expression>");
    let package = xpdl(XPDL_1, N, &(restricted("x", split) + &plain("a b c")), &flows);
    assert_clean(&package);
    assert_eq!((node(&package, "x").split, targets(&package, "x")), (Split::Exclusive, vec!["b", "a", "c"]));
    assert!(graph(&package).flows()[2].is_default);
}

#[test]
fn an_and_join_waits_only_for_what_a_conditional_split_started() {
    let activities =
        restricted("fork", "<Split Type='AND'/>") + &plain("a b") + &restricted("join", "<Join Type='AND'/>");
    let logic = |to_b: String| {
        let package = xpdl(XPDL_1, "", &activities, &(transitions("fork a join") + &to_b + &transitions("b join")));
        (node(&package, "fork").split, node(&package, "join").join)
    };
    assert_eq!(logic(when("fork", "b", "true")), (Split::Parallel, Join::Parallel));
    assert_eq!(logic(when("fork", "b", "n > 1")), (Split::Inclusive, Join::Inclusive));
}

#[test]
fn an_unstated_split_depends_on_the_version() {
    let split =
        |namespace, first: &str, flows: &str| node(&xpdl(namespace, "", &(plain("a b") + first), flows), "x").split;
    let (open, guarded) =
        (transitions("x a") + &transitions("x b"), when("x", "a", "n > 1") + &when("x", "b", "n > 2"));
    assert_eq!(split(XPDL_1, &plain("x"), &open), Split::Inclusive);
    assert_eq!(split(XPDL_1, &plain("x"), &guarded), Split::Exclusive);
    assert_eq!(split(XPDL_2, &plain("x"), &guarded), Split::Uncontrolled);
    assert_eq!(split(XPDL_2, &restricted("x", ""), &guarded), Split::Exclusive);
    assert_eq!(split(XPDL_2, "<Activity Id='x'><Route GatewayType='Parallel'/></Activity>", &open), Split::Parallel);
}

#[test]
fn a_loop_starts_where_together_marks_it_and_ends_when_its_condition_fails() {
    let flows = transitions("a b") + &when("b", "a", "n > 0");
    let cycle = format!("<Activities>{}</Activities><Transitions>{flows}</Transitions>", plain("b a"));
    let unmarked = read(&xpdl_text(XPDL_1, N, &cycle));
    assert_only(&unmarked, Severity::Error, Code::Structure, "p", "nowhere to start");
    assert!(unmarked.findings[0].fix.contains("in XPDL 1.0, a new route activity"));
    for (name, value) in
        [("StartOfWorkflow", "clerk;a;10;20"), ("JaWE_GRAPH_START_OF_WORKFLOW", "X=1,CONNECTING_ACTIVITY_ID=a,Y=2")]
    {
        let mark =
            format!("<ExtendedAttributes><ExtendedAttribute Name='{name}' Value='{value}'/></ExtendedAttributes>");
        let package = read(&xpdl_text(XPDL_1, N, &format!("{cycle}{mark}")));
        assert_clean(&package);
        assert_eq!((initial(&package, None), targets(&package, "b")), (vec!["a"], vec!["a"]));
        assert!(node(&package, "b").may_end && graph(&package).nodes().count() == 2);
    }
}

#[test]
fn a_route_may_end_its_path_unless_it_is_a_gateway() {
    for (namespace, may_end) in [(XPDL_1, true), (XPDL_2, false)] {
        let package = xpdl(namespace, N, &(restricted("x", "") + &plain("a")), &when("x", "a", "n > 1"));
        assert_eq!((node(&package, "x").may_end, node(&package, "a").may_end), (may_end, false));
    }
}

#[test]
fn start_events_are_alternatives() {
    let activities = format!("<Activities>{}</Activities>", event("s", "<StartEvent/>") + &event("t", "<StartEvent/>"));
    let starting = |id: &str| {
        read(&xpdl_text(XPDL_2, "", &activities).replace(r#"Id="p""#, &format!("Id='p' DefaultStartActivityId='{id}'")))
    };
    assert_eq!((initial(&starting(""), None), initial(&starting("t"), None)), (vec!["s"], vec!["t"]));
    assert!(starting("").findings.iter().any(|it| it.message.contains("only the first, 's'")));
    assert_only(&starting("u"), Severity::Error, Code::UnknownReference, "p", "'u'");
}

#[test]
fn a_process_that_only_serves_others_comes_last() {
    let process = |id: &str, access: &str, called: &str| {
        format!(
            "<WorkflowProcess Id='{id}' AccessLevel='{access}'><Activities><Activity Id='a'><Implementation>
            <SubFlow Id='{called}'/></Implementation></Activity></Activities></WorkflowProcess>"
        )
    };
    let processes = process("inner", "", "open") + &process("open", "PUBLIC", "far") + &process("top", "", "inner");
    let package = read(&format!("<Package><WorkflowProcesses>{processes}</WorkflowProcesses></Package>"));
    assert_eq!(package.processes.iter().map(|it| &*it.id).collect::<Vec<_>>(), ["open", "top", "inner"]);
}

#[test]
fn events_of_the_second_version() {
    let link = "<IntermediateEvent Trigger='Link'><TriggerResultLink Name='on'/></IntermediateEvent>";
    let activities = [
        event("s", "<StartEvent Trigger='None'/>"),
        event("wait", "<IntermediateEvent Trigger='Timer'><TriggerTimer TimeCycle='PT5M'/></IntermediateEvent>"),
        event("go", link),
        event("come", link),
        plain("a"),
        event("oops", "<IntermediateEvent Trigger='Error' Target='a'/>"),
        event("stop", "<EndEvent Result='Terminate'/>"),
    ];
    let package = xpdl(XPDL_2, "", &activities.concat(), &(transitions("s wait go") + &transitions("come a stop")));
    assert_clean(&package);
    assert_eq!((initial(&package, None), targets(&package, "go")), (vec!["s"], vec!["come"]));
    assert!(matches!(node(&package, "wait").kind, Kind::Timer(Timer::After(_))));
    assert!(matches!(&node(&package, "oops").kind, Kind::Boundary(boundary) if boundary.host == "a"));
    assert!(matches!(node(&package, "stop").kind, Kind::End(Ending::Terminate)));
}

#[test]
fn each_use_of_an_activity_set_gets_its_own_ids() {
    let set = format!("<Activities>{}</Activities><Transitions>{}</Transitions>", plain("a b"), transitions("a b"));
    let package = read(&with_sets(&[("set".into(), set)], &(block("one", "set") + &block("two", "set"))));
    assert_clean(&package);
    assert_eq!((initial(&package, Some("one")), initial(&package, Some("two"))), (vec!["a"], vec!["a#2"]));
    assert_eq!((targets(&package, "a#2"), package.counts.activities), (vec!["b#2"], 4));
}

#[test]
fn activity_sets_neither_recur_nor_explode() {
    let holding = |id: String, blocks: String| (id, format!("<Activities>{blocks}</Activities>"));
    let recursive = with_sets(&[holding("set".into(), block("inner", "set"))], &block("outer", "set"));
    assert_only(&read(&recursive), Severity::Error, Code::Structure, "inner", "contains itself");

    let doubling = |level: usize| {
        let next = format!("set{}", level + 1);
        holding(format!("set{level}"), block(&format!("a{level}"), &next) + &block(&format!("b{level}"), &next))
    };
    let sets: Vec<_> = (0..60).map(doubling).collect();
    assert_eq!(refusal(with_sets(&sets, &block("outer", "set0"))).code, Code::Limit);
}

#[test]
fn another_language_passes_only_where_it_reads_the_same() {
    let declarations = "<Script Type='text/python'/><DataFields><DataField Id='n'/></DataFields>";
    let guarded = |declarations: &str, condition| xpdl(XPDL_1, declarations, &plain("a b"), &when("a", "b", condition));
    assert_clean(&guarded(declarations, "n == 'x'"));
    for condition in ["not n", "n == True", "0 &lt; n &lt; 5"] {
        assert_only(&guarded(declarations, condition), Severity::Error, Code::Unsupported, "a-b", "text/python");
    }
    assert_clean(&guarded(&format!("<Script Type='text/java'/>{N}"), "n.equals(\"x\")"));
    assert_only(
        &guarded("", "the order is fine"),
        Severity::Error,
        Code::InvalidExpression,
        "a-b",
        "'the order is fine' is not valid JavaScript, which is assumed",
    );
    assert_only(&guarded("", "Yes"), Severity::Warning, Code::UnknownReference, "a-b", "not a data field");
}
