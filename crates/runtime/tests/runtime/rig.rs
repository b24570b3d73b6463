use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use ontide_engine::*;
use ontide_runtime::*;
use ontide_store::{schema::*, *};

/// `work` has one external task. `spin` has one too, and then a script that never ends.
const MODELS: &str = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn">
    <process id="work" isExecutable="true"><serviceTask id="task" c:type="external" c:topic="work"/></process>
    <process id="spin" isExecutable="true"><serviceTask id="task" c:type="external" c:topic="spin"/>
      <scriptTask id="script" scriptFormat="javascript"><script>while (true) {}</script></scriptTask>
      <sequenceFlow id="flow" sourceRef="task" targetRef="script"/></process>
    <process id="long" isExecutable="true"><task id="round"><standardLoopCharacteristics loopMaximum="2000"/></task></process>
    <process id="timer" isExecutable="true"><intermediateCatchEvent id="wait">
      <timerEventDefinition><timeDuration>PT0.1S</timeDuration></timerEventDefinition></intermediateCatchEvent></process>
    </definitions>"#;

#[derive(Default)]
pub struct Controls {
    pub commits: AtomicUsize,
    pub fails_commits: AtomicBool,
    /// Commits wait while a test holds this.
    pub gate: tokio::sync::Mutex<()>,
    /// Reported as held by another writer.
    pub busy_roots: Mutex<Vec<Id>>,
}

struct Watched<T>(T, Arc<Controls>);

impl Backend for Watched<Sqlite> {
    fn connect(&self) -> Result<Box<dyn Connection>, Error> {
        Ok(Box::new(Watched(self.0.connect()?, Arc::clone(&self.1))))
    }
}

impl Connection for Watched<Box<dyn Connection>> {
    fn commit(&self) -> Result<(), Error> {
        self.1.commits.fetch_add(1, SeqCst);
        drop(self.1.gate.blocking_lock());
        if self.1.fails_commits.load(SeqCst) { Err(Error::storage("the disk is full")) } else { self.0.commit() }
    }

    fn claim_roots(&self, _: &[Id]) -> Result<Vec<Id>, Error> {
        Ok(self.1.busy_roots.lock().unwrap().clone())
    }

    fn begin(&self, access: Access) -> Result<(), Error> {
        self.0.begin(access)
    }

    fn rollback(&self) {
        self.0.rollback();
    }

    fn claim_catalog(&self) -> Result<(), Error> {
        self.0.claim_catalog()
    }

    fn next_batch(&self) -> Result<i64, Error> {
        self.0.next_batch()
    }

    fn select(
        &self,
        sql: &str,
        values: &[Cell<'_>],
        claim: Claim,
        row: &mut dyn FnMut(&[Cell<'_>]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.0.select(sql, values, claim, row)
    }

    fn upsert(&self, table: &Table, cells: &[Cell<'_>]) -> Result<(), Error> {
        self.0.upsert(table, cells)
    }
}

pub struct Rig {
    pub runtime: Runtime,
    pub controls: Arc<Controls>,
    _folder: tempfile::TempDir,
}

impl Rig {
    pub async fn new() -> Arc<Self> {
        let (folder, controls) = (tempfile::tempdir().unwrap(), Arc::<Controls>::default());
        let backend = Watched(Sqlite::open(&folder.path().join("test.db")).unwrap(), Arc::clone(&controls));
        let runtime = Runtime::start(backend).unwrap();
        let resources = vec![Resource { name: "models.bpmn".into(), content: MODELS.into() }];
        runtime.deploy(NewDeployment { resources, ..NewDeployment::default() }).await.unwrap();
        Arc::new(Self { runtime, controls, _folder: folder })
    }

    pub async fn start(self: Arc<Self>, key: &str) -> Result<Instance, Error> {
        let start =
            Start { definition: Selector::Latest(key.into()), business_key: None, variables: vec![], as_form: false };
        Ok(self.runtime.start_instance(start, Wanted::Instance).await?.instance.unwrap().0)
    }

    pub async fn act(self: Arc<Self>, target: Id, action: Action) -> Result<(), Error> {
        self.runtime.execute(Command { target, action }, Wanted::Nothing).await.map(drop)
    }

    pub async fn fetch(self: Arc<Self>, worker: &str, topic: &str, patience_seconds: u64) -> Vec<LockedTask> {
        let subscription = Subscription {
            topic: topic.into(),
            lock_millis: 600_000,
            conditions: vec![],
            variable_names: None,
            only_local_variables: false,
        };
        let fetch = Fetch {
            worker: worker.into(),
            max_tasks: 1,
            by_priority: true,
            newest_first: false,
            subscriptions: vec![subscription],
        };
        self.runtime.fetch_and_lock(fetch, Duration::from_secs(patience_seconds)).await.unwrap()
    }

    pub async fn running(&self) -> i64 {
        self.runtime.read(|snapshot| snapshot.store.count(&RUNNING_INSTANCES, &Query::default())).await.unwrap()
    }

    pub fn commits(&self) -> usize {
        self.controls.commits.load(SeqCst)
    }

    /// Returns once the requests of all spawned tasks have been through the commit loop.
    pub async fn settle(self: &Arc<Self>) {
        tokio::task::yield_now().await;
        self.clone().act(Id::MAX, Action::Wake).await.unwrap();
    }

    pub async fn until_commit(&self, number: usize) {
        while self.commits() < number {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
}
