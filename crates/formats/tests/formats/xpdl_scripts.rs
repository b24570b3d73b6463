use std::collections::BTreeMap;

use ontide_expr::{Error, Fact, Host, Reach, Time, Value};
use ontide_model::{Code, Kind, Package, Severity};

use crate::support::*;

const FIELDS: [(&str, &str, &str); 7] = [
    ("n", "INTEGER", "3"),
    ("rate", "FLOAT", "1.5"),
    ("s", "STRING", "abc"),
    ("from", "DATETIME", "2030-01-01T00:00:00"),
    ("to", "DATETIME", "2030-01-01T00:00:00"),
    ("order-total", "INTEGER", "1"),
    ("NaN", "INTEGER", "1"),
];

struct Variables(BTreeMap<String, Value>);

impl Variables {
    fn of(package: &Package) -> Self {
        Self(package.processes[0].data.iter().map(|it| (it.name.to_string(), it.constant_default())).collect())
    }
}

impl Host for Variables {
    fn variable(&mut self, name: &str, _: Reach) -> Result<Option<Value>, Error> {
        Ok(self.0.get(name).cloned())
    }

    fn set_variable(&mut self, name: &str, value: Value, _: Reach) -> Result<(), Error> {
        self.0.insert(name.into(), value);
        Ok(())
    }

    fn remove_variable(&mut self, _: &str, _: Reach) -> Result<(), Error> {
        Err(Error::Stopped)
    }

    fn fact(&mut self, _: Fact) -> Result<Value, Error> {
        Err(Error::Stopped)
    }

    fn now(&self) -> Time {
        Time(0)
    }

    fn random(&mut self) -> u64 {
        0
    }

    fn spend(&mut self, _: u64) -> Result<(), Error> {
        Ok(())
    }
}

fn package(language: &str, activity: &str, condition: &str) -> Package {
    let fields = FIELDS.map(|(id, kind, initial)| data_field(id, kind, initial)).concat();
    xpdl(
        XPDL_2,
        &format!("<Script Type='{language}'/><DataFields>{fields}</DataFields>"),
        &format!("<Activity Id='a'>{activity}</Activity><Activity Id='b'/>"),
        &transition("a", "b", &format!("<Condition>{condition}</Condition>")),
    )
}

fn holds(language: &str, condition: &str) -> bool {
    let package = package(language, "", condition);
    assert_clean(&package);
    graph(&package).flows()[0].condition.as_ref().unwrap().test(&mut Variables::of(&package)).unwrap()
}

#[test]
fn a_script_assigns_to_data_fields_and_to_nothing_else() {
    let script = "<Script>twice = n * 2; n = twice + 1; own = 4</Script>";
    let own = data_field("own", "INTEGER", "0");
    let activity = format!(
        "<Implementation><Task><TaskScript>{script}</TaskScript></Task></Implementation><DataFields>{own}</DataFields>"
    );
    let package = package("", &activity, "");
    let Kind::Script(script) = &node(&package, "a").kind else { panic!() };
    let mut variables = Variables::of(&package);
    script.body.evaluate(&mut variables).unwrap();
    let written = ["n", "own", "twice"].map(|name| variables.0.get(name).and_then(Value::as_whole));
    assert_eq!(written, [Some(7), Some(4), None]);
}

#[test]
fn dates_are_equal_by_their_time() {
    assert!(holds("", "from == to") && !holds("", "n > 5 || from != to"));
}

#[test]
fn java_means_what_it_does_in_java_or_is_refused() {
    for condition in ["s.length() == 3", "n / 2.0 == 1.5", "n / rate == 2", "s != \"1/2\""] {
        assert!(holds("text/java", condition), "{condition}");
    }
    assert!(holds("text/javascript", "n / 2 == 1.5"));
    for (condition, words) in [("n / 2 == 1", "division"), ("s.replace(\"a\", \"b\") == s", "method replace")] {
        assert_only(&package("text/java", "", condition), Severity::Error, Code::Unsupported, "a-b", words);
    }
}

#[test]
fn a_loop_condition_reads_the_loop_counter() {
    let package = package("", "<Loop><LoopStandard LoopCondition='n > LoopCounter'/></Loop>", "");
    assert_clean(&package);
    assert_eq!(show_all(&node(&package, "a").repeat.as_ref().unwrap().condition), ["n > loopCounter"]);
}

#[test]
fn a_condition_that_cannot_mean_what_it_says_is_reported() {
    for (condition, words) in [("s = \"OK\"", "assigns with ="), ("NaN > 0", "fixed meaning")] {
        assert_only(&package("", "", condition), Severity::Error, Code::InvalidExpression, "a-b", words);
    }
    let stray = |condition, words| {
        let package = package("", "", condition);
        assert_only(&package, Severity::Warning, Code::UnknownReference, "a-b", words);
        package.findings[0].fix.clone()
    };
    stray("Math.abs(rtae) > 5", "'rtae'");
    assert!(stray("order-total > 5", "'order'").contains("getVariable('order-total')"));
}
