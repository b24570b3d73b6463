use serde_json::json;

use crate::{
    Error, Expression, Object,
    Value::{self, Boolean, Double, Integer, Long, Null},
    testing::{TestHost, date},
};

fn evaluate(text: &str, host: &mut TestHost) -> Result<Value, Error> {
    Expression::juel(text).unwrap_or_else(|error| panic!("{text}: {error}")).evaluate(host)
}

fn check(cases: &[(&str, Value)]) {
    for (text, expected) in cases {
        assert_eq!(evaluate(text, &mut TestHost::stocked()).as_ref(), Ok(expected), "{text}");
    }
}

#[test]
fn arithmetic_follows_the_types_of_its_operands() {
    check(&[
        ("1 + 2 * 3 - 4", Long(3)),
        ("10 - 3 - 2", Long(5)),
        ("(n + 金额) * 2", Long(38)),
        ("n div 2", Double(3.5)),
        ("8 / 2 / 2", Double(2.0)),
        ("1 / 0 > 1e308", Boolean(true)),
        ("-n mod 4", Long(-3)),
        ("-n", Integer(-7)),
        ("n % 2.5", Double(2.0)),
        ("'2' + '3'", Long(5)),
        ("'1e1' + .5", Double(10.5)),
        ("nothing + 1", Long(1)),
        ("nothing / null", Long(0)),
        ("big + 1", Long(9_007_199_254_740_994)),
        ("n < 3 ? 'few' : n < 9 ? 'some' : 'many'", "some".into()),
        ("yes ? due:now()", date("2030-01-31T09:00Z")),
    ]);
}

#[test]
fn comparisons_coerce() {
    let holding = [
        "yes == 'true' && 'TRUE' eq yes and yes != 'no'",
        "n == '7' and n == 7.0 and n ne 8",
        "n gt 6 and n ge 7 and n lt '10' and n le 7",
        "'10' < '9'",
        "big != 9007199254740992",
        "nothing == null and nothing != 0 and nothing != ''",
        "not (nothing < 1) and not (nothing >= 1) and nothing <= null",
        "due > now()",
        "empty nothing and empty '' and not empty tags and !empty 0 and empty tags.subList(0, 0)",
        "true or unset",
        "!(false and unset)",
        "false and unset or true",
        "true or false and false",
        "1 < 2 == 2 < 3",
        "tags == tags and order != tags",
        r#"'it\'s \\' == "it's \\""#,
    ];
    check(&holding.map(|text| (text, Boolean(true))));
}

#[test]
fn paths_lead_into_lists_maps_and_json() {
    check(&[
        ("order.price", Integer(250)),
        ("order['lines'][0].sku", "x1".into()),
        ("order.id", Long(9_007_199_254_740_993)),
        ("order.getPrice() > 100 && order.isPaid()", Boolean(true)),
        ("document.a.b[n - 6]", Double(2.5)),
        ("document.a", Value::from_json(json!({"b": [1, 2.5]}))),
        ("order.missing.deeper", Null),
        ("tags[2]", Null),
        ("tags[-1]", Null),
        ("nothing.trim()", Null),
    ]);
}

#[test]
fn java_methods() {
    check(&[
        ("word.toLowerCase().concat('s').toUpperCase()", "CARDS".into()),
        ("word.equalsIgnoreCase('CARD') && word.contains('ar') && !word.equals('card')", Boolean(true)),
        ("word.startsWith('C') && word.endsWith('d') && ' '.isBlank() && !' '.isEmpty()", Boolean(true)),
        ("'😀同意'.length()", Integer(4)),
        ("'😀同意'.substring(2, 3)", "同".into()),
        ("'同a同a'.indexOf('a', 2)", Integer(3)),
        ("'同a同a'.lastIndexOf('同')", Integer(2)),
        ("word.indexOf('z')", Integer(-1)),
        ("' a-b '.trim().replace('-', '+').charAt(1)", "+".into()),
        (r"'a||b||'.split('\\|')", Value::from_json(json!(["a", "", "b"]))),
        ("word.compareTo('Cash')", Integer(-1)),
        ("n.equals(7) && !n.equals('7') && yes.booleanValue()", Boolean(true)),
        ("(n / 2).intValue()", Integer(3)),
        ("n.toString()", "7".into()),
        ("tags.size()", Integer(2)),
        ("tags.get(tags.indexOf('b'))", "b".into()),
        ("document.a.b.contains(1) && !tags.contains(1)", Boolean(true)),
        ("order.containsKey('paid') && order.containsValue(250)", Boolean(true)),
        ("order.getOrDefault('tax', 0)", Long(0)),
        ("order.keySet()[1]", "paid".into()),
        ("due.after(now()) && due.time == due.getTime()", Boolean(true)),
        ("dateTime().plusWeeks(1).minusHours(2).toDate()", date("2030-01-08T10:00Z")),
        ("due.plusMonths(1)", date("2030-02-28T09:00Z")),
    ]);
}

#[test]
fn execution_reads_and_writes_by_scope() {
    check(&[
        ("execution.getVariable('unset')", Null),
        ("execution.getVariable('order').price", Integer(250)),
        ("execution.hasVariable('nothing') && !execution.hasVariableLocal('n')", Boolean(true)),
        ("execution.processBusinessKey", "BusinessKey".into()),
        ("execution.getCurrentActivityId()", "ActivityId".into()),
    ]);
    let mut host = TestHost::stocked();
    for text in ["setVariableLocal('n', n + 1)", "setVariable('copy', document)", "removeVariable('word')"] {
        assert_eq!(evaluate(&format!("execution.{text}"), &mut host), Ok(Null));
    }
    assert_eq!((&host.local["n"], &host.outer["n"]), (&Long(8), &Integer(7)));
    assert_eq!(host.outer["copy"], host.outer["document"]);
    assert!(!host.outer.contains_key("word"));
}

#[test]
fn templates_join_text_but_pass_a_lone_value_unchanged() {
    let mut host = TestHost::stocked();
    let opaque =
        Object { type_name: "Order".into(), format: "application/x-java-serialized-object".into(), text: "rO0".into() };
    host.outer.insert("opaque".into(), Value::Object(Box::new(opaque)));
    for (name, value) in host.outer.clone() {
        assert_eq!(Expression::template(&format!("${{ {name} }}")).unwrap().evaluate(&mut host), Ok(value));
    }
    for (text, expected) in [
        ("PT${n}M", "PT7M"),
        ("${n}#{word}${nothing}", "7Card"),
        ("${'}'} isn't \\${n} \\n", "} isn't ${n} \\n"),
        ("${4 / 2} ${1e10} ${-1.5e-4} ${1 / 0}", "2.0 1.0E10 -1.5E-4 Infinity"),
        ("R3/${due} ${tags}", r#"R3/2030-01-31T09:00:00.000+0000 ["a","b"]"#),
    ] {
        assert_eq!(Expression::template(text).unwrap().evaluate(&mut host), Ok(expected.into()));
    }
}

#[test]
fn failures_name_their_cause() {
    for (text, expected) in [
        ("unset == null", "cannot resolve identifier 'unset'"),
        ("empty unset", "cannot resolve identifier 'unset'"),
        ("word + 1", "the String 'Card' is not a whole number"),
        ("'nan' / 1", "the String 'nan' is not a number"),
        ("n and yes", "the Integer 7 is not a boolean"),
        ("big * big", "the result does not fit its type of whole number"),
        ("n % 0", "division by zero"),
        ("tags < order", "a list is not comparable with a map"),
        ("tags.get(2)", "the index 2 is out of range"),
        ("word.substring(3, 2)", "the index 3 is out of range"),
        ("tags.add(1)", "a list has no method 'add' with 1 argument"),
        ("word.size", "the String 'Card' has no property 'size'"),
        ("S(word)", "there is no function 'S' with 1 argument"),
        ("execution.tenantId", "execution has no property 'tenantId'"),
        ("execution.setVariable('a')", "this method of execution takes a variable's name and a value"),
    ] {
        assert_eq!(evaluate(text, &mut TestHost::stocked()), Err(Error::Failed(expected.into())));
    }
}

#[test]
fn syntax_errors_say_where() {
    for (text, expected) in [
        ("${}", "expected a value but found '}' at character 3"),
        ("同意 ${a", "expected an operator or '}' but found the end at character 7"),
        ("${a = 1}", "unexpected '=' (compare with '==') at character 5"),
        ("${f(a b)}", "expected ',' or ')' but found 'b' at character 7"),
        ("${'a}", "a string is not closed at character 3"),
        ("${9223372036854775808}", "a whole number beyond 64 bits at character 3"),
    ] {
        assert_eq!(Expression::template(text).unwrap_err().0, expected);
    }
}

#[test]
fn beans_are_the_names_that_need_a_jvm() {
    for (text, expected) in [
        ("orderService.ship(execution)", &["orderService"][..]),
        ("registry.get(execution)", &["registry"]),
        ("a.b.run(c.run(), a.stop()) ? S(x).prop('y') : fn:length(z)", &["a", "c", "S", "fn:length"]),
        ("execution.getProcessEngineServices()", &["execution"]),
        ("execution.getVariable('a').trim().length() < order.getPrice()", &[]),
        ("dateTime().plusDays(2).toDate()", &[]),
        ("delegate", &[]),
    ] {
        assert_eq!(Expression::juel(text).unwrap().beans(), expected, "{text}");
    }
}

#[test]
fn nesting_is_bounded_but_length_is_not() {
    for (opening, closing) in [("(", ")"), ("-", ""), ("tags[", "]"), ("f(", ")"), ("yes ? ", " : 0")] {
        let text = format!("{}1{}", opening.repeat(10_000), closing.repeat(10_000));
        assert!(Expression::juel(&text).unwrap_err().0.starts_with("nested more than 64"), "{opening}");
    }
    let deepest = format!("{}1{}", "false or true and true == 0 < 1 + 1 * word.indexOf(".repeat(64), ")".repeat(64));
    check(&[
        (&deepest, Boolean(false)),
        (&format!("0{}", " + 1".repeat(50_000)), Long(50_000)),
        (&format!("{}1", "false ? 0 : ".repeat(50_000)), Long(1)),
        (&format!("word{}", ".trim()".repeat(50_000)), "Card".into()),
    ]);
}

#[test]
fn large_values_are_paid_for_and_bounded() {
    let with_large_values = |mut host: TestHost| {
        host.outer.insert("text".into(), Value::String("x".repeat(4 << 20)));
        host.outer.insert("list".into(), Value::Json(format!("[{}0]", "0,".repeat(200_000))));
        host
    };
    for text in ["text.contains('y')", "list[0]"] {
        assert_eq!(evaluate(text, &mut with_large_values(TestHost::frugal())), Err(Error::Stopped), "{text}");
    }
    assert!(evaluate("list", &mut with_large_values(TestHost::frugal())).is_ok());
    let error = evaluate("text.replace('x', text)", &mut with_large_values(TestHost::stocked())).unwrap_err();
    assert_eq!(error.to_string(), "the result is larger than 16 MiB");
}
