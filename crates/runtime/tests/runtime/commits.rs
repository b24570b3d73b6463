use std::{sync::atomic::Ordering::SeqCst, time::Duration};

use ontide_engine::*;
use tokio::spawn;

use crate::rig::Rig;

#[tokio::test]
async fn what_queues_during_a_commit_shares_the_next_and_nothing_is_answered_before() {
    let rig = Rig::new().await;
    rig.settle().await;
    let (before, gate) = (rig.commits(), rig.controls.gate.lock().await);
    let first = spawn(rig.clone().start("work"));
    rig.until_commit(before + 1).await;
    let others: Vec<_> = (0..40).map(|n| spawn(rig.clone().start(if n == 20 { "unknown" } else { "work" }))).collect();
    tokio::task::yield_now().await;
    assert_eq!(rig.running().await, 0);
    assert!(!first.is_finished());
    drop(gate);

    first.await.unwrap().unwrap();
    for (n, other) in others.into_iter().enumerate() {
        assert_eq!(other.await.unwrap().is_ok(), n != 20, "one failing command must not fail its batch");
    }
    assert_eq!(rig.running().await, 40);
    // Two, unless the machine is so busy that a batch is cut short.
    assert!(rig.commits() - before < 10);
}

#[tokio::test]
async fn a_failed_commit_is_reported_stores_nothing_and_is_recovered_from() {
    let rig = Rig::new().await;
    rig.clone().start("work").await.unwrap();
    rig.controls.fails_commits.store(true, SeqCst);
    assert!(matches!(rig.clone().start("work").await, Err(Error::Storage(_))));
    assert!(
        rig.clone().fetch("worker", "work", 0).await.is_empty(),
        "a lock that was not stored must not be handed out"
    );
    assert!(rig.runtime.health().await.is_err());
    assert_eq!(rig.running().await, 1);

    rig.controls.fails_commits.store(false, SeqCst);
    assert_eq!(rig.clone().fetch("worker", "work", 0).await.len(), 1);
    assert_eq!(rig.runtime.health().await, Ok(()));
}

#[tokio::test]
async fn a_timer_whose_commit_failed_fires_later() {
    let rig = Rig::new().await;
    rig.clone().start("timer").await.unwrap();
    rig.controls.fails_commits.store(true, SeqCst);
    tokio::time::sleep(Duration::from_millis(200)).await;
    rig.controls.fails_commits.store(false, SeqCst);
    while rig.running().await > 0 {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(rig.runtime.health().await, Ok(()));
}

#[tokio::test]
async fn commands_for_a_root_that_another_writer_holds_wait_in_order() {
    let rig = Rig::new().await;
    let held = rig.clone().start("work").await.unwrap().id;
    rig.controls.busy_roots.lock().unwrap().push(held);
    let suspend = spawn(rig.clone().act(held, Action::SetSuspended(true)));
    let cancel = spawn(rig.clone().act(held, Action::Cancel { reason: None }));
    rig.settle().await;
    rig.clone().start("work").await.unwrap();
    assert!(!suspend.is_finished() && !cancel.is_finished());
    rig.controls.busy_roots.lock().unwrap().clear();
    assert_eq!((suspend.await.unwrap(), cancel.await.unwrap()), (Ok(()), Ok(())));
}

#[tokio::test]
async fn a_long_step_commits_from_a_side_thread() {
    let instance = Rig::new().await.start("long").await.unwrap();
    assert_eq!(instance.end.map(|end| end.outcome), Some(Outcome::Completed));
}

#[tokio::test]
async fn an_endless_script_holds_up_only_its_own_root() {
    let rig = Rig::new().await;
    let root = rig.clone().start("spin").await.unwrap().id;
    let task = rig.clone().fetch("worker", "spin", 0).await.remove(0).token.id;
    let spinning = spawn(
        rig.clone()
            .act(task, Action::Report { worker: "worker".into(), report: Report::Completed(Results::default()) }),
    );
    let cancel = spawn(rig.clone().act(root, Action::Cancel { reason: None }));
    rig.settle().await;
    rig.clone().start("work").await.unwrap();
    assert!(!spinning.is_finished() && !cancel.is_finished());
    assert!(matches!(spinning.await.unwrap(), Err(Error::Failed { element, .. }) if element == "script"));
    assert_eq!(cancel.await.unwrap(), Ok(()));
}
