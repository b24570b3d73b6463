//! `/process-instance/{id}/activity-instances`: where the tokens of an instance are, as a tree.

use axum::extract::State;
use ontide_engine::{Definition, Error, Id, Purpose, Token, View, Wait};
use ontide_runtime::Runtime;
use serde_json::{Value as Json, json};

use crate::http::{PathId, Reply, json_reply};

pub(super) async fn tree(State(runtime): State<Runtime>, PathId(id): PathId) -> Reply {
    let read = runtime.read(move |snapshot| {
        let definition = snapshot.catalog.definition(snapshot.store.running_instance(id)?.definition)?;
        let tree = Tree { view: snapshot.store, definition: &definition, instance: id };
        let mut root = tree.node(id, None, &definition.info.id, definition.info.name.as_deref(), "processDefinition");
        tree.add_children(&mut root, id)?;
        Ok(root)
    });
    json_reply(&read.await?)
}

struct Tree<'a> {
    view: &'a dyn View,
    definition: &'a Definition,
    instance: Id,
}

impl Tree<'_> {
    /// The depth is that of the model's sub-processes, which its reader limits.
    fn add_children(&self, parent: &mut Json, scope: Id) -> Result<(), Error> {
        let (mut activities, mut transitions) = (Vec::new(), Vec::new());
        let mut tokens = self.view.tokens(scope)?;
        tokens.reverse();
        while let Some(token) = tokens.pop() {
            match (&token.wait, token.job().map(|job| &job.purpose)) {
                (Wait::Loop(_), _) => tokens.extend(self.view.tokens(token.id)?),
                (_, Some(Purpose::BoundaryTimer)) => {}
                (_, Some(Purpose::Before(_) | Purpose::After)) => transitions.push(self.token_node(&token, scope)),
                _ => {
                    let mut activity = self.token_node(&token, scope);
                    self.add_children(&mut activity, token.id)?;
                    activities.push(activity);
                }
            }
        }
        parent["childActivityInstances"] = activities.into();
        parent["childTransitionInstances"] = transitions.into();
        Ok(())
    }

    fn token_node(&self, token: &Token, parent: Id) -> Json {
        let element = self.definition.process.graph.node(&token.element);
        let (name, kind) = element.map_or((None, ""), |node| (node.name.as_deref(), node.type_name));
        let mut node = self.node(token.id, Some(parent), &token.element, name, kind);
        if let Some(incident) = token.attempts().and_then(|attempts| attempts.incident) {
            node["incidentIds"] = json!([incident]);
            node["incidents"] = json!([{"id": incident, "activityId": token.element}]);
        }
        node
    }

    fn node(&self, id: Id, parent: Option<Id>, element: &str, name: Option<&str>, kind: &str) -> Json {
        json!({
            "id": id,
            "parentActivityInstanceId": parent,
            "activityId": element,
            "activityName": name,
            "name": name,
            "activityType": kind,
            "processInstanceId": self.instance,
            "processDefinitionId": self.definition.info.id,
            "executionId": id,
            "executionIds": [id],
            "incidentIds": [],
            "incidents": [],
        })
    }
}
