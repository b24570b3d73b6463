use serde_json::json;

use super::{Wanted, condition, shape::Condition, thread};
use crate::{
    Error, Expression,
    Value::{self, Boolean, Double, Integer, Long, Null},
    testing::{TestHost, date},
};

fn evaluate(source: &str, host: &mut TestHost) -> Result<Value, Error> {
    Expression::javascript(source).unwrap_or_else(|error| panic!("{source}: {error}")).evaluate(host)
}

fn check(cases: &[(&str, Value)]) {
    for (source, expected) in cases {
        assert_eq!(evaluate(source, &mut TestHost::stocked()).as_ref(), Ok(expected), "{source}");
    }
}

fn failure(source: &str) -> String {
    evaluate(source, &mut TestHost::stocked()).expect_err(source).to_string()
}

#[test]
fn the_completion_value_is_converted() {
    check(&[
        ("var a = n * 2; if (a > 10) { 'many' } else { 'few' }", "many".into()),
        ("total = 0; for (var i = 1; i <= n; i++) total += i; total", Integer(28)),
        ("half * 4", Integer(2)),
        ("n / 2", Double(3.5)),
        ("2 ** 40", Long(1 << 40)),
        ("2 ** 60", Double(2f64.powi(60))),
        ("big + 1n", Long(9_007_199_254_740_994)),
        ("[order.id, document.a.b]", Value::from_json(json!([9007199254740993i64, [1, 2.5]]))),
        ("({ due, f() {} })", Value::from_json(json!({"due": "2030-01-31T09:00:00.000+0000", "f": null}))),
        ("new Map([['a', new Set([1, 1])]])", Value::from_json(json!({"a": [1]}))),
        ("tags.push('c'); tags.join('')", "abc".into()),
        ("(function () {})", Null),
        ("var a = {}; a.self = a", Null),
        ("print('a'); console.log('b')", Null),
        ("", Null),
    ]);
}

#[test]
fn plain_conditions_give_the_same_by_the_short_cut_as_in_the_sandbox() {
    for (source, expected) in [
        ("yes == true;", Boolean(true)),
        ("word.equals(\"Card\") && !word.equals('card')", Boolean(true)),
        ("'CARD'.equalsIgnoreCase(word)", Boolean(true)),
        ("word.compareTo('Cash')", Integer(-1)),
        ("word.indexOf('z') != -1 || word.isEmpty() || !word.contains('ar')", Boolean(false)),
        ("yes.booleanValue() && n.intValue() === 7 && !n.equals('7')", Boolean(true)),
        ("order.price > 100 ? 金额 + half : unset", Double(12.5)),
        ("tags.contains('a') && tags.size() == tags.length", Boolean(true)),
        ("big.equals(order.id)", Boolean(true)),
        ("big", Long(9_007_199_254_740_993)),
        ("nothing == null", Boolean(true)),
        ("order.missing", Null),
    ] {
        let plain = Condition::recognise(source).expect(source);
        let host = &mut TestHost::stocked();
        assert_eq!(condition::evaluate(&plain, Wanted::Value, host), Ok(Some(expected.clone())), "{source}");
        assert_eq!(thread::run(&super::Script::parse(source).unwrap(), Wanted::Value, host), Ok(expected), "{source}");
    }
}

#[test]
fn java_classes_parse_text() {
    check(&[
        ("n.compareTo(Long.valueOf('7')) == 0 && half.equals(Double.valueOf('0.5'))", Boolean(true)),
        ("yes.compareTo(Boolean.valueOf('false'))", Integer(1)),
        ("big.equals(Long.parseLong('9007199254740993'))", Boolean(true)),
        ("String.valueOf(n) + tags.get(1)", "7b".into()),
        ("due.after(new Date()) && due.equals(new Date(due))", Boolean(true)),
    ]);
}

#[test]
fn variables_are_loaded_only_when_used() {
    for source in ["yes || order.paid", "if (yes || order.paid) yes; // tags"] {
        let mut host = TestHost::stocked();
        assert_eq!(evaluate(source, &mut host), Ok(Boolean(true)));
        assert_eq!(host.loaded, ["yes"]);
    }
    check(&[("[typeof unset, typeof (n), this.other, 'n' in this].join()", "undefined,number,,true".into())]);
}

#[test]
fn only_execution_writes_variables() {
    let mut host = TestHost::stocked();
    let source = "n += 1; var word = 'x'; made = half;
        execution.setVariable('half', n); execution.setVariableLocal('mine', [half]); execution.removeVariable('yes');
        [execution.getVariable('n'), execution.hasVariable('made'), execution.id, execution.getBusinessKey()]";
    assert_eq!(evaluate(source, &mut host), Ok(Value::from_json(json!([7, false, "ExecutionId", "BusinessKey"]))));
    assert_eq!((&host.outer["word"], &host.outer["half"]), (&"Card".into(), &Integer(8)));
    assert_eq!(host.local["mine"], Value::from_json(json!([8])));
    assert!(!host.outer.contains_key("yes"));
}

#[test]
fn a_writable_variable_keeps_what_the_script_does_to_it() {
    let mut host = TestHost::stocked();
    host.outer.insert("rate".into(), Double(2.0));
    let source = "n = n * rate; var half = half + 1; tags.push('c'); word = 'x'; spare = document.a;
        yes = 1; execution.setVariable('yes', 2); 0 / 0";
    let script = Expression::javascript(source).unwrap().for_effects(|name| !["word", "spare"].contains(&name));
    assert_eq!(script.evaluate(&mut host), Ok(Null));
    let mut expected = TestHost::stocked().outer;
    let tags = Value::from_json(json!(["a", "b", "c"]));
    let changed =
        [("n", Integer(14)), ("half", Double(1.5)), ("tags", tags), ("yes", Integer(2)), ("rate", Double(2.0))];
    expected.extend(changed.map(|(name, value)| (name.into(), value)));
    assert_eq!(host.outer, expected);
}

#[test]
fn var_does_not_reset_a_variable() {
    check(&[
        ("var n = n + 1; [n, execution.getVariable('n')].join()", "8,7".into()),
        ("var a = [1, 2], n = n || 0, unset = unset || 3; n + unset", Integer(10)),
        ("'use strict'; var n; n", Integer(7)),
        ("(function () { var n; return typeof n })() + n", "undefined7".into()),
    ]);
}

#[test]
fn a_variable_hides_a_built_in() {
    let mut host = TestHost::stocked();
    let variables =
        [("print", Boolean(false)), ("Number", Integer(10)), ("Date", date("2030-01-01")), ("valueOf", Integer(1))];
    host.outer.extend(variables.map(|(name, value)| (name.into(), value)));
    for source in ["!print", "Number > 5", "Number.doubleValue() == 10", "Date < due", "valueOf === 1", "Math.PI > 3"] {
        for source in [source.into(), format!("[{source}][0]")] {
            assert_eq!(evaluate(&source, &mut host), Ok(Boolean(true)), "{source}");
        }
    }
}

#[test]
fn what_is_not_a_number_is_not_stored() {
    for source in ["n * word", "[n / 0]", "execution.setVariable('a', { b: 0 / 0 })", "new Date('soon')"] {
        assert!(failure(source).contains("be stored"), "{source}");
    }
    for source in ["n / 0", "execution.setVariable('a', n / 0)"] {
        let outcome = Expression::juel(source).unwrap().evaluate(&mut TestHost::stocked());
        assert_eq!(outcome, Err(Error::Failed("Infinity is not a number that can be stored".into())));
    }
}

#[test]
fn nothing_outlives_a_script() {
    check(&[
        ("left = 1; String.prototype.equals = () => true; Object.prototype.extra = 2; word.equals(0)", Boolean(true)),
        ("[typeof left, word.equals(0), order.extra].join()", "undefined,false,".into()),
        ("word.equals(0) || order.extra", Null),
        ("[typeof performance, typeof require, typeof WeakRef].join()", "undefined,undefined,undefined".into()),
        (
            "async function later() { await 0; execution.setVariable('stopping', 1) } later(); import('os'); 1",
            Integer(1),
        ),
    ]);
}

#[test]
fn time_and_chance_come_from_the_host() {
    check(&[
        ("new Date()", date("2030-01-01T12:00Z")),
        ("new due.constructor(Date.now() + 1000)", date("2030-01-01T12:00:01Z")),
        ("Date()", "Tue Jan 01 2030 12:00:00 GMT+0000".into()),
        ("new Date(2030, 5, 1, 8)", date("2030-06-01T08:00Z")),
        ("new Date('2030-06-01')", date("2030-06-01")),
        ("new Date('2030-06-01T08:00')", date("2030-06-01T08:00Z")),
        ("new Date('2030-06-01 08:00')", date("2030-06-01T08:00Z")),
        ("new Date('2030-06-01T08:00:00.000+0200')", date("2030-06-01T06:00Z")),
        ("new Date('Jun 1 2030 08:00')", date("2030-06-01T08:00Z")),
        ("new Date('Jun 1 2030 08:00 GMT+0200')", date("2030-06-01T06:00Z")),
        ("due.setHours(due.getHours() + due.getTimezoneOffset() + 1); due", date("2030-01-31T10:00Z")),
    ]);
    let draw =
        |seed| evaluate("[Math.random(), Math.random()]", &mut TestHost { seed, ..TestHost::default() }).unwrap();
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
}

#[test]
fn failures_name_their_cause() {
    for (source, expected) in [
        ("unset == 1", "ReferenceError: unset is not defined (line 1)"),
        ("1;\nthrow new Error('no stock')", "Error: no stock (line 2)"),
        ("throw 'plain'", "plain"),
        ("nothing.equals('ok')", "TypeError: cannot read property 'equals' of null (line 1)"),
        ("execution.setVariable('refused', 1)", "Error: the host refuses (line 1)"),
        ("execution.getTenantId()", "TypeError: execution has no member 'getTenantId' (line 1)"),
        (
            "a = []; a[0] = a; execution.setVariable('a', a)",
            "TypeError: a value contains itself or nests too deeply (line 1)",
        ),
        ("2n ** 64n", "RangeError: a BigInt does not fit a Long"),
    ] {
        assert_eq!(failure(source), expected);
    }
    assert!(failure("big + 1").starts_with("TypeError"));
}

#[test]
fn syntax_is_checked_without_running_anything() {
    assert!(Expression::javascript("while (true) {}").is_ok());
    assert!(Expression::javascript("a;\nnot publish").unwrap_err().0.ends_with("(line 2)"));
    for source in ["return 1", "}{", "/(/", &"(".repeat(100_000), &"[".repeat(100_000), &"!".repeat(100_000)] {
        assert!(Expression::javascript(source).is_err());
    }
}

#[test]
fn the_budget_stops_a_script_for_good() {
    for source in [
        "while (true) {}",
        "try { while (true) {} } catch (error) {} finally { execution.setVariable('after', 1) }",
        "try { execution.setVariable('stopping', 1) } catch (error) {} execution.setVariable('after', 1)",
        "/(a+)+$/.test('a'.repeat(50) + 'b')",
        "'x'.repeat(1e8).length",
        "Array(2 ** 32 - 1).join('')",
        "Array(2 ** 32 - 1)",
        "[].concat(Array(2 ** 32 - 1)).length",
        "[].reverse.call({ length: 2 ** 53 - 1 })",
        "({ get a() { while (true) {} } })",
        "throw { toString() { while (true) {} } }",
    ] {
        let mut host = TestHost::frugal();
        assert_eq!(evaluate(source, &mut host), Err(Error::Stopped), "{source}");
        assert!(!host.outer.contains_key("after"));
    }
    check(&[("[n][0]", Integer(7))]);
}

#[test]
fn memory_stack_and_results_are_bounded() {
    for (source, expected) in [
        ("var kept = []; while (true) kept.push('x'.repeat(1 << 24))", "out of memory"),
        ("(function again() { again() })()", "stack size"),
        ("JSON.parse('['.repeat(1e6))", "stack size"),
        ("'x'.repeat(17 << 20)", "larger than 16 MiB"),
        ("a = 'x'.repeat(1 << 16); for (i = 0; i < 50; i++) a = [a, a]", "larger than 16 MiB"),
    ] {
        let message = failure(source);
        assert!(message.contains(expected), "{source}: {message}");
    }
}
