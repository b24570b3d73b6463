//! The readers, through `ontide_formats::read`.

mod bpmn_findings;
mod bpmn_model;
mod corpus;
mod mutation;
mod support;
mod xml;
mod xpdl_activities;
mod xpdl_data;
mod xpdl_routing;
mod xpdl_scripts;
