"""Writes exports in the shapes that Label Studio 1.23 gives them."""


def choice(value, control="label", **more):
    return {"from_name": control, "type": "choices", "value": {"choices": [value]}, **more}


def text(value, control="note"):
    return {"from_name": control, "type": "textarea", "value": {"text": [value]}}


def rating(value, control):
    return {"from_name": control, "type": "rating", "value": {"rating": value}}


def annotation(user, *results, minute=0, **more):
    return {
        "completed_by": user,
        "result": list(results),
        "was_cancelled": False,
        "created_at": "2026-01-02T03:00:00.000000Z",
        "updated_at": f"2026-01-02T03:{minute:02}:00.000000Z",
        "prediction": {},
        **more,
    }


def task(number, data, *annotations, **more):
    lists = {"annotations": list(annotations), "drafts": [], "predictions": []}
    return {"id": number, "data": data, **lists, **more}


def minimal(tasks):
    """JSON-MIN, of tasks whose controls are choices and notes."""
    records = []
    for each in tasks:
        for given in each["annotations"]:
            values = {
                result["from_name"]: next(iter(result["value"].values()))[0]
                for result in given["result"]
            }
            about = {"annotator": given["completed_by"], "annotation_id": len(records) + 1}
            times = {key: given[key] for key in ("created_at", "updated_at")}
            data = {**each["data"], "id": each["id"]}
            records.append({**data, **values, **about, **times, "lead_time": 1.5})
    return records
