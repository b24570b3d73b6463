use std::{fs, path::Path};

use ontide_store::{Backend, Cell, Claim, Sqlite};

fn assert_refused_untouched(path: &Path, reason: &str) {
    let before = fs::read(path).unwrap();
    let message = Sqlite::open(path).err().unwrap().to_string();
    assert!(message.contains(reason), "{message}");
    assert!(fs::read(path).unwrap() == before);
}

#[test]
fn a_file_that_is_not_ours_to_use_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let [text, foreign, newer] = ["text", "foreign", "newer"].map(|name| folder.path().join(name));
    fs::write(&text, "Dear diary, this is not a database.".repeat(10)).unwrap();
    assert_refused_untouched(&text, "not a database");

    rusqlite::Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE stock (title)").unwrap();
    assert_refused_untouched(&foreign, "another program's");

    let open = Sqlite::open(&newer).unwrap();
    assert_refused_untouched(&newer, "another Ontide process");
    drop(open);
    rusqlite::Connection::open(&newer).unwrap().execute_batch("PRAGMA user_version = 1000").unwrap();
    assert_refused_untouched(&newer, "upgrade Ontide");
}

/// Killing a process cannot show this, because the system's cache outlives it.
#[test]
fn commits_are_fully_synced() {
    let folder = tempfile::tempdir().unwrap();
    let connection = Sqlite::open(&folder.path().join("test.db")).unwrap().connect().unwrap();
    let mut settings = Vec::new();
    let sql = "SELECT synchronous = 2 AND journal_mode = 'wal' FROM pragma_synchronous, pragma_journal_mode";
    connection
        .select(sql, &[], Claim::Nothing, &mut |row| {
            settings.push(row[0] == Cell::Integer(1));
            Ok(())
        })
        .unwrap();
    assert_eq!(settings, [true]);
}
