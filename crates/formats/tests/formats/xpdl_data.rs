use ontide_expr::Value;
use ontide_model::{Direction, Package};

use crate::support::*;

fn declaring(declarations: &str) -> Package {
    let package = read(&xpdl_text(XPDL_2, "", &format!("{declarations}<Activities><Activity Id='a'/></Activities>")));
    assert_clean(&package);
    package
}

#[test]
fn formal_parameters_follow_their_indexes_if_each_has_its_own() {
    for (first, second, expected) in [("10", "9", "ba"), ("1", "1", "ab"), ("2", "", "ab")] {
        let package = declaring(&format!(
            "<FormalParameters><FormalParameter Id='a' Index='{first}' Mode='out'/>
            <FormalParameter Id='b' Index='{second}' Mode='Out'/></FormalParameters>"
        ));
        let parameters = &package.processes[0].parameters;
        assert_eq!(parameters.iter().map(|it| &*it.name).collect::<String>(), expected);
        assert!(parameters.iter().all(|it| it.direction == Direction::Out));
    }
}

#[test]
fn quotes_around_an_initial_value_are_not_part_of_it() {
    for (written, expected) in [("\"OK\"", "OK"), ("''", ""), ("OK", "OK"), ("'a' or 'b'", "'a' or 'b'")] {
        let package = declaring(&format!("<DataFields>{}</DataFields>", data_field("s", "STRING", written)));
        assert_eq!(package.processes[0].data[0].constant_default(), expected.into());
    }
}

#[test]
fn a_data_object_declares_its_field() {
    let field = data_field("n", "INTEGER", "3");
    let package = declaring(&format!("<DataObjects><DataObject Id='o'>{field}</DataObject></DataObjects>"));
    let datum = &package.processes[0].data[0];
    assert_eq!((&*datum.name, datum.constant_default()), ("n", Value::Long(3)));
}

#[test]
fn the_fields_of_an_activity_set_are_local_to_its_block() {
    let process = format!(
        "<ActivitySets><ActivitySet Id='set'><DataFields>{}</DataFields>
        <Activities><Activity Id='a'/><Activity Id='b'/></Activities><Transitions>{}</Transitions></ActivitySet>
        </ActivitySets><Activities><Activity Id='block'><BlockActivity ActivitySetId='set'/></Activity></Activities>",
        data_field("n", "INTEGER", "1"),
        transition("a", "b", "<Condition>n > 0</Condition>")
    );
    let package = read(&xpdl_text(XPDL_2, "", &process));
    assert_clean(&package);
    assert_eq!(show_mappings(&node(&package, "block").inputs), ["n = 1"]);
    assert!(package.processes[0].data.is_empty());
}
