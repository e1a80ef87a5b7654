//! An immediate, drawn bit by bit with its fields.

use mirx_core::explore::{BitField, Bits};
use yew::prelude::*;

pub fn bits(bits: &Bits) -> Html {
    let field_of =
        |bit: &u32| bits.fields.iter().position(|field| (field.shift..field.shift + field.width).contains(bit));
    let all: Vec<u32> = (0..bits.width.min(u32::BITS)).rev().collect();
    let runs = all.chunk_by(|a, b| field_of(a) == field_of(b)).map(|run| {
        let field = field_of(&run[0]);
        let cells = run.iter().map(|bit| html!(<span>{bits.value >> bit & 1}</span>));
        let name = field.map(|field| bits.fields[field].name.clone());
        let class = field.map_or("unused".to_owned(), |field| hue(bits, field));
        html! {
            <div {class} style={format!("flex:{}", run.len())} title={name.clone()}>
                <div>{for cells}</div><small>{name}</small>
            </div>
        }
    });
    let legend = bits.fields.iter().enumerate().map(|(at, field)| {
        html! {
            <tr class={hue(bits, at)}>
                <th scope="row">{&field.name}</th><td>{range(field)}</td><td>{&field.meaning}</td>
            </tr>
        }
    });
    html! {
        <figure class="bits">
            <figcaption><code>{&bits.assembly}</code><small>{format!("{0} = {0:#06x}", bits.value)}</small></figcaption>
            <div class="word" aria-hidden="true">{for runs}</div>
            <table><tbody>{for legend}</tbody></table>
        </figure>
    }
}

/// The parts of a split field, such as "vmcnt" and "vmcnt high", share a colour.
fn hue(bits: &Bits, field: usize) -> String {
    let stem = |at: usize| bits.fields[at].name.split(' ').next();
    format!("hue-{}", (0..field).find(|&other| stem(other) == stem(field)).unwrap_or(field) % 4)
}

fn range(field: &BitField) -> String {
    match field.width {
        0 | 1 => format!("bit {}", field.shift),
        width => format!("bits {}–{}", field.shift + width - 1, field.shift),
    }
}
