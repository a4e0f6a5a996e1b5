//! What `watch` lists beside a change.

use serde_json::json;

use crate::folder::Folder;

#[test]
fn a_number_of_another_type_does_not_name_the_row() {
    let folder = Folder::new();
    let order = |owner, unit| json!({"tick": 1, "command": {"owner": owner, "order": {"run": {"units": [unit], "on": true}}}});
    let (by_owner_1, to_unit_1) = (order(1, 20), order(0, 1));
    folder.write("orders.jsonl", format!("{by_owner_1}\n{to_unit_1}"));
    folder.record("border-clash --commands orders.jsonl -o a.replay");
    let change = folder.run("watch a.replay units[1].running --json").json(0);
    assert_eq!(change["commands"], json!([to_unit_1["command"]]));
}
