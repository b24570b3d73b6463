//! An element, as the readers see it. Asking for a child or an attribute by name marks it as read.

use std::{borrow::Cow, cell::Cell};

use ontide_model::{Code, Finding, Position};

use super::{Document, State};

/// Whose a name is, whatever its prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vocabulary {
    /// The notation of the file itself.
    Standard,
    /// Camunda 7 and its relatives, which share their extensions.
    Camunda,
    Zeebe,
    Ontide,
    Foreign,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mark {
    #[default]
    Unread,
    Read,
    /// Read, and findings at or within it carry its id.
    Subject,
    /// A finding has said all that there is to say about it and its content.
    Settled,
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    document: &'a Document<'a>,
    node: roxmltree::Node<'a, 'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Attribute<'a> {
    pub vocabulary: Vocabulary,
    pub name: &'a str,
    pub value: &'a str,
    namespace: Option<&'a str>,
    is_read: &'a Cell<bool>,
}

impl<'a> Element<'a> {
    pub(super) fn new(document: &'a Document<'a>, node: roxmltree::Node<'a, 'a>) -> Self {
        Self { document, node }
    }

    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn namespace(self) -> &'a str {
        self.node.tag_name().namespace().unwrap_or_default()
    }

    pub fn vocabulary(self) -> Vocabulary {
        self.vocabulary_of(self.namespace())
    }

    fn vocabulary_of(self, namespace: &str) -> Vocabulary {
        match namespace {
            "http://camunda.org/schema/1.0/bpmn"
            | "http://operaton.org/schema/1.0/bpmn"
            | "http://activiti.org/bpmn"
            | "http://flowable.org/bpmn" => Vocabulary::Camunda,
            "http://camunda.org/schema/zeebe/1.0" => Vocabulary::Zeebe,
            "urn:ontide:1" => Vocabulary::Ontide,
            // XPDL 2 keeps what it deprecates in the namespaces of earlier versions.
            _ if namespace.starts_with("http://www.wfmc.org/") => Vocabulary::Standard,
            _ if namespace == self.document.root().namespace() => Vocabulary::Standard,
            _ => Vocabulary::Foreign,
        }
    }

    pub fn is(self, name: &str) -> bool {
        self.name() == name && self.vocabulary() == Vocabulary::Standard
    }

    /// The namespace that a prefix stands for here.
    pub fn resolve_prefix(self, prefix: &str) -> Option<&'a str> {
        self.node.lookup_namespace_uri(Some(prefix))
    }

    /// Its name, or the attribute's, with the prefix that the file uses for an extension.
    pub fn spell(self, attribute: Option<Attribute<'a>>) -> String {
        let (namespace, name) = attribute.map_or((Some(self.namespace()), self.name()), |it| (it.namespace, it.name));
        let extension = namespace.filter(|namespace| self.vocabulary_of(namespace) != Vocabulary::Standard);
        extension.and_then(|uri| self.node.lookup_prefix(uri)).map_or(name.into(), |prefix| format!("{prefix}:{name}"))
    }

    pub fn position(self) -> Position {
        self.state().position
    }

    pub fn size_in_bytes(self) -> usize {
        self.node.range().len()
    }

    pub fn mark(self) -> Mark {
        self.state().mark.get()
    }

    pub fn set_mark(self, mark: Mark) {
        self.state().mark.set(mark);
    }

    fn state(self) -> &'a State {
        &self.document.states[self.node.id().get_usize()]
    }

    /// An error here, in the name of the nearest subject.
    pub fn fault(self, code: Code, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        let mut around = std::iter::successors(Some(self), |element| element.parent());
        let subject = around.find(|element| element.mark() == Mark::Subject);
        Finding {
            element: subject.and_then(Self::id).map(Into::into),
            ..Finding::error(code, self.position(), message, fix)
        }
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent_element().map(|node| Self { node, ..self })
    }

    /// Its child elements of every vocabulary. None is marked.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(roxmltree::Node::is_element).map(move |node| Self { node, ..self })
    }

    /// It and all elements within it that share its namespace. None is marked.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let all = self.node.descendants().filter(roxmltree::Node::is_element).map(move |node| Self { node, ..self });
        all.filter(move |element| element.namespace() == self.namespace())
    }

    #[must_use]
    pub fn read(self) -> Self {
        if self.mark() == Mark::Unread {
            self.set_mark(Mark::Read);
        }
        self
    }

    pub fn children_in(self, vocabulary: Vocabulary, name: &'a str) -> impl Iterator<Item = Self> {
        self.elements().filter(move |child| child.name() == name && child.vocabulary() == vocabulary).map(Self::read)
    }

    /// The children of this name in its own vocabulary.
    pub fn children(self, name: &'a str) -> impl Iterator<Item = Self> {
        self.children_in(self.vocabulary(), name)
    }

    pub fn child(self, name: &'a str) -> Option<Self> {
        self.children(name).next()
    }

    /// The items of a list such as `<Activities><Activity/>…</Activities>`.
    pub fn list(self, list: &'a str, item: &'a str) -> impl Iterator<Item = Self> {
        self.children(list).flat_map(move |list| list.children(item))
    }

    /// Its own text without the white space around it. A comment does not cut it short.
    pub fn text(self) -> Cow<'a, str> {
        let mut parts = self.node.children().filter(roxmltree::Node::is_text).filter_map(|node| node.text());
        match (parts.next().unwrap_or_default(), parts.next()) {
            (only, None) => only.trim().into(),
            (first, Some(second)) => {
                [first, second].into_iter().chain(parts).collect::<String>().trim().to_owned().into()
            }
        }
    }

    /// The text of the first child of this name, unless that is blank.
    pub fn child_text(self, name: &'a str) -> Option<Cow<'a, str>> {
        self.child(name).map(Self::text).filter(|text| !text.is_empty())
    }

    fn attributes(self) -> impl Iterator<Item = Attribute<'a>> {
        let marks = &self.document.attributes_read[self.state().first_attribute..];
        self.node.attributes().zip(marks).map(move |(attribute, is_read)| Attribute {
            vocabulary: attribute.namespace().map_or(Vocabulary::Standard, |namespace| self.vocabulary_of(namespace)),
            name: attribute.name(),
            value: attribute.value(),
            namespace: attribute.namespace(),
            is_read,
        })
    }

    pub fn unread_attributes(self) -> impl Iterator<Item = Attribute<'a>> {
        self.attributes().filter(|attribute| !attribute.is_read.get())
    }

    /// The value as it stands, even if blank.
    pub fn verbatim_in(self, vocabulary: Vocabulary, name: &str) -> Option<&'a str> {
        let attribute = self.attributes().find(|it| it.name == name && it.vocabulary == vocabulary)?;
        attribute.is_read.set(true);
        Some(attribute.value)
    }

    /// The trimmed value. Modelling tools write a blank one for what was left unset, so that counts as absent.
    pub fn attribute_in(self, vocabulary: Vocabulary, name: &str) -> Option<&'a str> {
        self.verbatim_in(vocabulary, name).map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attribute_in(Vocabulary::Standard, name)
    }

    pub fn id(self) -> Option<&'a str> {
        self.attribute("id").or_else(|| self.attribute("Id"))
    }
}
