// One thread sleeps while it holds a std::sync::Mutex that three others want.
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::Mutex;
use std::{fs, thread, time::Duration};

static LEDGER: Mutex<u64> = Mutex::new(0);
static ASKED: AtomicUsize = AtomicUsize::new(0);

fn sleeping_threads() -> usize {
    fs::read_dir("/proc/self/task")
        .unwrap()
        .filter(|task| {
            let stat = fs::read_to_string(task.as_ref().unwrap().path().join("stat"));
            stat.unwrap().contains(") S ")
        })
        .count()
}

#[inline(never)]
fn read_ledger() -> u64 {
    ASKED.fetch_add(1, SeqCst);
    let balance = *LEDGER.lock().unwrap();
    balance
}

#[inline(never)]
fn slow_update() -> Vec<thread::JoinHandle<u64>> {
    let mut ledger = LEDGER.lock().unwrap();
    let readers = (0..3).map(|_| thread::spawn(read_ledger)).collect();
    while ASKED.load(SeqCst) < 3 || sleeping_threads() < 3 {
        thread::sleep(Duration::from_millis(1));
    }
    thread::sleep(Duration::from_millis(200));
    *ledger = 1;
    readers
}

fn main() {
    for reader in slow_update() {
        assert_eq!(reader.join().unwrap(), 1);
    }
}
