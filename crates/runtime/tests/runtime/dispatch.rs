use tokio::spawn;

use crate::rig::Rig;

#[tokio::test]
async fn waiting_polls_are_served_in_turn_by_the_commit_that_makes_the_task() {
    let rig = Rig::new().await;
    let polls = ["first", "second"].map(|worker| spawn(rig.clone().fetch(worker, "work", 600)));
    rig.settle().await;
    for poll in polls {
        let before = rig.commits();
        let instance = rig.clone().start("work").await.unwrap();
        assert_eq!(poll.await.unwrap()[0].instance.id, instance.id);
        assert_eq!(rig.commits(), before + 1);
    }
}

#[tokio::test]
async fn a_poll_whose_caller_has_left_gets_no_task() {
    let rig = Rig::new().await;
    let gone = spawn(rig.clone().fetch("gone", "work", 600));
    rig.settle().await;
    gone.abort();
    assert!(gone.await.is_err());
    rig.clone().start("work").await.unwrap();
    assert_eq!(rig.fetch("next", "work", 0).await.len(), 1);
}

#[tokio::test]
async fn a_task_locked_for_a_caller_that_leaves_during_the_commit_is_released() {
    let rig = Rig::new().await;
    rig.clone().start("work").await.unwrap();
    let (before, gate) = (rig.commits(), rig.controls.gate.lock().await);
    let gone = spawn(rig.clone().fetch("gone", "work", 600));
    rig.until_commit(before + 1).await;
    gone.abort();
    assert!(gone.await.is_err());
    drop(gate);
    assert_eq!(rig.clone().fetch("next", "work", 60).await.len(), 1);
}

#[tokio::test]
async fn releasing_polls_answers_them_empty() {
    let rig = Rig::new().await;
    let poll = spawn(rig.clone().fetch("worker", "work", 600));
    rig.settle().await;
    rig.runtime.release_polls();
    assert!(poll.await.unwrap().is_empty());
}
