//! Names whatever a reader did not ask for, so that nothing is ignored in silence.

use ontide_model::Code;

use crate::report::Report;
use crate::xml::{Attribute, Element, Mark, Vocabulary};

pub(crate) enum Verdict {
    /// Has no bearing on a run, and nor has its content.
    Descriptive,
    /// Has no bearing itself, but its content may.
    Container,
    /// The process runs without it, and its author should know.
    Ignored,
    /// A constraint that the process may break.
    Unenforced,
    /// The process would run wrongly without it. Holds the fix.
    Refused(&'static str),
}

/// What a notation makes of its unread parts.
pub(crate) struct Judge {
    pub element: fn(Element) -> Verdict,
    pub attribute: fn(Element, Attribute) -> Verdict,
}

impl Judge {
    pub fn sweep(&self, top: Element, report: &mut Report) {
        let mut pending = vec![top.read()];
        while let Some(element) = pending.pop() {
            let verdict = match element.mark() {
                Mark::Unread => (self.element)(element),
                Mark::Read | Mark::Subject => Verdict::Container,
                Mark::Settled => Verdict::Descriptive,
            };
            if matches!(verdict, Verdict::Container) {
                for attribute in element.unread_attributes() {
                    pronounce((self.attribute)(element, attribute), element, Some(attribute), report);
                }
                pending.extend(element.elements());
            }
            pronounce(verdict, element, None, report);
        }
        top.set_mark(Mark::Settled);
    }
}

fn pronounce<'a>(verdict: Verdict, element: Element<'a>, attribute: Option<Attribute<'a>>, report: &mut Report) {
    let what = || match (attribute, element.attribute("Name").filter(|_| element.is("ExtendedAttribute"))) {
        (Some(it), _) if it.vocabulary == Vocabulary::Standard => {
            format!("the attribute {} of <{}>", it.name, element.spell(None))
        }
        (Some(_), _) => format!("the attribute {}", element.spell(attribute)),
        (None, Some(name)) => format!("the extended attribute {name}"),
        (None, None) => format!("<{}>", element.spell(None)),
    };
    let fix = "check that the process does not depend on it";
    match verdict {
        Verdict::Descriptive | Verdict::Container => {}
        Verdict::Ignored => report.warn(element, Code::Unsupported, format!("{} has no effect", what()), fix),
        Verdict::Unenforced => report.warn(element, Code::Unsupported, format!("{} is not enforced", what()), fix),
        Verdict::Refused(fix) => report.unsupported(element, what(), fix),
    }
}
