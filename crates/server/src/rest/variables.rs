//! The variables of an instance, an execution or a task: all of them, one, or its bytes.

use axum::{
    Router,
    extract::{Multipart, Path, State, multipart::MultipartRejection},
    routing::get,
};
use ontide_engine::{Action, Assignment, Error, Id, Token, View, visible_variables};
use ontide_expr::{File, Name, Reach, Value};
use ontide_runtime::{Runtime, Snapshot};
use serde::Deserialize;

use super::{
    TokenKind, perform,
    value::{Rendered, RenderedMap, Typed, Variables},
};
use crate::http::{ApiError, Body, Parameters, PathId, Reply, download, json_reply, upload_limit};

/// An instance id serves as an execution id, which the JavaScript client relies on to download files.
pub(super) fn routes() -> Router<Runtime> {
    let owners = [
        ("/engine-rest/process-instance/{id}/variables", Kind::Instance, Reach::Local),
        ("/engine-rest/execution/{id}/localVariables", Kind::Execution, Reach::Local),
        ("/engine-rest/task/{id}/localVariables", Kind::Task, Reach::Local),
        ("/engine-rest/task/{id}/variables", Kind::Task, Reach::Visible),
    ];
    owners.into_iter().fold(Router::new(), |router, (path, kind, reach)| {
        let owner = move |State(runtime), PathId(scope)| Owner { runtime, scope, kind, reach };
        let all = get(move |runtime, id, parameters| owner(runtime, id).all(parameters))
            .post(move |runtime, id, Body(body)| owner(runtime, id).modify(body));
        let one = get(move |runtime, id, name, parameters| owner(runtime, id).one(named(name), parameters))
            .put(move |runtime, id, name, Body(body)| owner(runtime, id).put(named(name), body))
            .delete(move |runtime, id, name| owner(runtime, id).change(Vec::new(), vec![named(name)]));
        let data = get(move |runtime, id, name| owner(runtime, id).download(named(name)))
            .post(move |runtime, id, name, form| owner(runtime, id).upload(named(name), form))
            .layer(upload_limit());
        router.route(path, all).route(&format!("{path}/{{name}}"), one).route(&format!("{path}/{{name}}/data"), data)
    })
}

fn named(Path((_, name)): Path<(String, Name)>) -> Name {
    name
}

#[derive(Clone, Copy)]
enum Kind {
    Instance,
    Execution,
    Task,
}

impl Kind {
    /// The token that has this id, or `None` for a running instance.
    fn find(self, snapshot: &Snapshot<'_>, id: Id) -> Result<Option<Token>, Error> {
        let token = match self {
            Self::Instance => None,
            Self::Execution => snapshot.store.token(id)?.filter(Token::is_live),
            Self::Task => Some(TokenKind::UserTask.find(snapshot, id)?),
        };
        if token.is_some() { Ok(token) } else { snapshot.store.running_instance(id).map(|_| None) }
    }
}

struct Owner {
    runtime: Runtime,
    scope: Id,
    kind: Kind,
    reach: Reach,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Modification {
    modifications: Variables,
    deletions: Option<Vec<Name>>,
}

impl Owner {
    async fn all(self, parameters: Parameters) -> Reply {
        json_reply(&RenderedMap { variables: self.read(None).await?, deserialize: parameters.deserializes()? })
    }

    async fn one(self, name: Name, parameters: Parameters) -> Reply {
        json_reply(&Rendered { value: &self.value(name).await?, deserialize: parameters.deserializes()? })
    }

    /// The Python client asks for the bytes of every variable, whatever its type.
    async fn download(self, name: Name) -> Reply {
        match self.value(name.clone()).await? {
            Value::File(file) => download(file.content, file.media_type.as_deref(), &file.name),
            Value::Bytes(bytes) => download(bytes, None, &name),
            Value::Json(text) => download(text.into_bytes(), None, &name),
            Value::Object(object) => download(object.text.into_bytes(), None, &name),
            other => download(other.to_string().into_bytes(), None, &name),
        }
    }

    async fn modify(self, body: Modification) -> Reply {
        self.change(body.modifications.assignments()?, body.deletions.unwrap_or_default()).await
    }

    async fn put(self, name: Name, value: Typed) -> Reply {
        self.change(vec![value.assignment(name)?], Vec::new()).await
    }

    async fn upload(self, name: Name, form: Result<Multipart, MultipartRejection>) -> Reply {
        let mut form = form.map_err(ApiError::invalid)?;
        let (mut file, mut value_type) = (None, String::new());
        while let Some(part) = form.next_field().await? {
            match part.name() {
                Some("valueType") => value_type = part.text().await?,
                Some("data") => {
                    let (file_name, media_type) =
                        (part.file_name().unwrap_or(&name).into(), part.content_type().map(String::from));
                    file =
                        Some(File { name: file_name, media_type, encoding: None, content: part.bytes().await?.into() });
                }
                _ => {}
            }
        }
        let file = file.ok_or_else(|| ApiError::invalid("the part 'data' is missing"))?;
        let value = match value_type.to_lowercase().as_str() {
            "file" => Value::File(Box::new(file)),
            "" | "bytes" => Value::Bytes(file.content),
            _ => return Err(ApiError::invalid("'valueType' must be File or Bytes")),
        };
        self.change(vec![Assignment::new(name, value)], Vec::new()).await
    }

    async fn change(self, set: Vec<Assignment>, delete: Vec<Name>) -> Reply {
        self.runtime.read(move |snapshot| self.kind.find(snapshot, self.scope)).await?;
        perform(&self.runtime, self.scope, Action::ChangeVariables { set, delete, reach: self.reach }).await
    }

    async fn value(&self, name: Name) -> Result<Value, Error> {
        let missing = Error::NotFound(format!("there is no variable '{name}' in {}", self.scope));
        self.read(Some(name)).await?.pop().map(|(_, value)| value).ok_or(missing)
    }

    async fn read(&self, only: Option<Name>) -> Result<Vec<(Name, Value)>, Error> {
        let Self { scope, kind, reach, .. } = *self;
        let read = self.runtime.read(move |snapshot| {
            let variables = match kind.find(snapshot, scope)? {
                Some(token) if reach == Reach::Visible => visible_variables(snapshot.store, &token)?,
                _ => snapshot.store.variables(scope)?,
            };
            let wanted =
                variables.into_iter().filter(|variable| only.as_ref().is_none_or(|name| *name == variable.name));
            wanted.map(|variable| Ok((variable.name, snapshot.store.value(variable.value)?))).collect()
        });
        read.await
    }
}
