extern "C" {
    static __ehdr_start: u8;
    fn backtrace(frames: *mut usize, size: i32) -> i32;
}

#[inline(never)]
fn mark_call(label: &str) {
    let mut frames = [0; 2];
    unsafe {
        backtrace(frames.as_mut_ptr(), 2);
        println!("{} {:x}", label, frames[1] - &__ehdr_start as *const u8 as usize);
    }
}

mod yard {
    pub struct Crane;

    impl Crane {
        #[inline(always)]
        fn grip(&self) {
            crate::mark_call("method"); // in grip
        }

        #[inline(never)]
        pub fn lift(&self) {
            self.grip(); // in lift
            println!("lifted 0");
        }
    }
}

fn main() {
    yard::Crane.lift();
}
