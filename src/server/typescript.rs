//! Derives `web/src/types.ts` from the requests and replies, and checks the committed copy.

use std::{any::TypeId, collections::BTreeMap, env, fs};

use ketboard_workflows::lessons::{ExperimentReport, LessonView, Listing, Verdict};
use ts_rs::{Config, TS, TypeVisitor};

use super::{
    composer::{ComposeRequest, Composition, GateKind, RunRequest},
    games::{NewGameRequest, StateReply},
    lessons::ExperimentRequest,
    menu::Menu,
    position::{CircuitState, DrawnCircuit, LabResult, MeasurementView, MovePreview},
    routes::{Action, LabRequest, PositionRequest, ProgramRequest, SeatKey},
    setup::LoadedGame,
    tasks::TaskReply,
};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/src/types.ts");
const COMMAND: &str = "UPDATE_TYPES=1 cargo test --lib typescript";

/// Collects the declarations of some types, and of all that they mention.
struct Declarations {
    config: Config,
    by_name: BTreeMap<String, (TypeId, String)>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Strings, lists and the like need no declaration.
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&self.config);
        let id = TypeId::of::<T::WithoutGenerics>();
        if let Some((known, _)) = self.by_name.get(&name) {
            assert_eq!(*known, id, "two types are called {name}; give one a #[ts(rename)]");
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(name, (id, text));
        T::visit_dependencies(self);
    }
}

fn generate() -> String {
    // JSON has no other kind of number.
    let config = Config::new().with_large_int("number");
    let mut all = Declarations { config, by_name: BTreeMap::new() };

    // Requests.
    all.visit::<Action>();
    all.visit::<ComposeRequest>();
    all.visit::<ExperimentRequest>();
    all.visit::<LabRequest>();
    all.visit::<NewGameRequest>();
    all.visit::<PositionRequest>();
    all.visit::<ProgramRequest>();
    all.visit::<RunRequest>();

    // Replies.
    all.visit::<CircuitState>();
    all.visit::<Composition>();
    all.visit::<DrawnCircuit>();
    all.visit::<ExperimentReport>();
    all.visit::<GateKind>();
    all.visit::<LabResult>();
    all.visit::<LessonView>();
    all.visit::<Listing>();
    all.visit::<LoadedGame>();
    all.visit::<MeasurementView>();
    all.visit::<Menu>();
    all.visit::<MovePreview>();
    all.visit::<SeatKey>();
    all.visit::<StateReply>();
    all.visit::<TaskReply<()>>();
    all.visit::<Verdict>();

    let mut file = format!("// Generated from the server's Rust types. To update: {COMMAND}\n");
    for (_, text) in all.by_name.values() {
        file.push('\n');
        for line in text.lines() {
            file += line.trim_end();
            file.push('\n');
        }
    }
    file
}

#[test]
fn the_pages_types_are_up_to_date() {
    let generated = generate();
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(PATH, &generated).unwrap();
    }
    let committed = fs::read_to_string(PATH).unwrap();
    // Git may have changed the line endings.
    assert!(
        committed.lines().eq(generated.lines()),
        "web/src/types.ts is out of date. To update it, run: {COMMAND}"
    );
}
