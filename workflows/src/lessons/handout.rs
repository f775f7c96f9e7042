//! A lesson on paper, and one step of it in a notebook.

use ketboard_circuits::{Circuit, draw, qasm};
use ketboard_support::text::counted;
use maud::{Markup, PreEscaped, html};

use super::{
    lesson::{Lesson, Step},
    task_id::TaskId,
    tasks::{Task, TaskView},
};
use crate::{
    error::{Result, refuse},
    report::page::page,
};

const WIDTH: usize = 740;

fn drawing(circuit: &Circuit) -> Result<Markup> {
    Ok(html! { div.circuit { (PreEscaped(draw::svg([circuit], WIDTH)?)) } })
}

/// What a step shows, apart from its task.
fn material(step: &Step) -> Result<Markup> {
    let circuit = step.qasm.as_deref().map(qasm::read).transpose()?;
    Ok(html! {
        (PreEscaped(&step.html))
        @if let Some(position) = &step.position {
            div.board { (PreEscaped(position.state.board(None).svg())) }
        }
        @if let Some(circuit) = &circuit { (drawing(circuit)?) }
    })
}

/// Room for a task's answer.
fn question(view: &TaskView) -> Markup {
    match view {
        TaskView::Move { most_moves: 1 } => html! { p { "Your move: " span.blank {} } },
        TaskView::Move { most_moves } => {
            html! { p { "Your moves, " (most_moves) " at most: " span.blank {} } }
        }
        TaskView::Number => html! { p { "Your answer: " span.blank {} } },
        TaskView::Choice { options_html, .. } => html! {
            ul.options { @for option in options_html { li { "☐ " (PreEscaped(option)) } } }
        },
        TaskView::Program { wires, gates, most_gates, .. } => html! {
            p.note {
                "Draw your circuit on these wires."
                @if let Some(gates) = gates { " Use " (gates.join(", ")) "." }
                @if let Some(most) = most_gates { " At most " (counted(*most, "gate")) "." }
            }
            div.wires { @for wire in wires { p { (wire) } } }
        },
        TaskView::Experiment { .. } => html! {
            p { "Run this experiment on the page. Your settings and result: " span.blank {} }
        },
    }
}

fn answer(task_id: TaskId, step: &Step, task: &dyn Task) -> Result<Markup> {
    let model = task.model(task_id)?;
    let shown = match task.view(task_id) {
        TaskView::Choice { options_html, .. } => {
            let right = model.parse().ok().and_then(|place: usize| options_html.get(place));
            html! { p { strong { "Answer: " } (PreEscaped(right.map_or("", String::as_str))) } }
        }
        TaskView::Program { .. } => {
            html! { p { strong { "One answer:" } } (drawing(&qasm::read(&model)?)?) }
        }
        TaskView::Experiment { backend, .. } => html! {
            p { strong { "One simulated run, on " (backend) ": " } (task.judge(task_id, &model).message) }
        },
        TaskView::Move { .. } | TaskView::Number => html! { p { strong { "Answer: " } (model) } },
    };
    Ok(html! { div.answer { (shown) p { (PreEscaped(&step.explanation.html)) } } })
}

impl Lesson {
    /// One variant as a page to print, with room for the answers or else `with_answers`.
    pub fn handout(&self, seed: u64, with_answers: bool) -> Result<String> {
        let body = html! {
            style { (PreEscaped(include_str!("handout.css"))) }
            h1 { (self.title) @if with_answers { ": answers" } }
            p.note { (self.summary) " Seed " (seed) "." }
            @if !with_answers { p.name { span { "Name" } span { "Date" } } }
            @for (task_id, step) in self.steps(seed) {
                section.step {
                    h2 { "Step " (task_id.step) }
                    (material(step)?)
                    @if let Some(task) = step.task.as_deref() {
                        @let view = task.view(task_id);
                        @if !with_answers || matches!(view, TaskView::Choice { .. }) { (question(&view)) }
                        @if with_answers { (answer(task_id, step, task)?) }
                    }
                }
            }
        };
        Ok(page(&self.title, body))
    }

    /// One step as a piece of HTML: its text, board, circuit and options.
    pub fn step_html(&self, number: usize, seed: u64) -> Result<String> {
        let Some((task_id, step)) = self.steps(seed).find(|(own, _)| own.step == number) else {
            return refuse(format!("the lesson `{}` has no step {number}", self.id));
        };
        let view = step.task.as_ref().map(|task| task.view(task_id));
        let shown = html! {
            (material(step)?)
            @if let Some(TaskView::Choice { options_html, .. }) = view {
                ol start="0" { @for option in options_html { li { (PreEscaped(option)) } } }
            }
        };
        Ok(shown.into_string())
    }
}
