//! Attributes that hold one of a few words. Any letter case is taken.

use ontide_model::Code;

use crate::report::Report;
use crate::xml::Element;

/// The element, the attribute, its words, and whether the process can run rightly without knowing.
const ENUMERATIONS: [(&str, &str, &str, bool); 10] = [
    ("FormalParameter", "Mode", "IN OUT INOUT", false),
    ("SubFlow", "Execution", "SYNCHR ASYNCHR", false),
    ("Loop", "LoopType", "Standard MultiInstance None", false),
    ("LoopStandard", "TestTime", "Before After", false),
    ("Activity", "StartMode", "Automatic Manual", false),
    ("Activity", "FinishMode", "Automatic Manual", false),
    ("Condition", "Type", "CONDITION OTHERWISE EXCEPTION DEFAULTEXCEPTION", false),
    ("ParticipantType", "Type", "HUMAN ROLE ORGANIZATIONAL_UNIT SYSTEM RESOURCE RESOURCE_SET", false),
    ("BasicType", "Type", "STRING FLOAT INTEGER REFERENCE DATETIME DATE TIME BOOLEAN PERFORMER", true),
    ("WorkflowProcess", "AccessLevel", "PUBLIC PRIVATE", true),
];

impl Element<'_> {
    /// The attribute's word as the standard spells it.
    pub(super) fn word(self, attribute: &str) -> Option<&'static str> {
        let value = self.attribute(attribute)?;
        let (_, _, words, _) = ENUMERATIONS.iter().find(|row| (row.0, row.1) == (self.name(), attribute))?;
        words.split(' ').find(|word| word.eq_ignore_ascii_case(value))
    }
}

/// Reports each unknown word in the element and its content.
pub(super) fn check(top: Element, report: &mut Report) {
    for element in top.descendants() {
        for &(_, attribute, words, is_harmless) in ENUMERATIONS.iter().filter(|row| row.0 == element.name()) {
            if let Some(value) = element.attribute(attribute).filter(|_| element.word(attribute).is_none()) {
                let message = format!("the {attribute} of <{}> is '{value:.100}'", element.name());
                let fault =
                    element.fault(Code::InvalidValue, message, format!("write one of {}", words.replace(' ', ", ")));
                report.findings.push(if is_harmless { fault.as_warning() } else { fault });
            }
        }
    }
}
