"""A run's events in words, for the terminal and the window."""

from studio.training.run_folder import Event


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def sentence(event: Event) -> str:
    kind = event["event"]
    if kind == "started":
        return "Loading."
    if kind == "plan":
        team = f", in {event['processes']} processes" if event["processes"] > 1 else ""
        if event["step"]:
            return f"Resuming after step {event['step']:,} of {event['phase']}{team}."
        return f"Training {', '.join(f'{name} ({steps:,} steps)' for name, steps in event['phases'].items())}{team}."
    if kind == "step":
        return f"{event['phase']} {event['step']:,}/{event['steps']:,}: {_figures(event)}"
    if kind == "probe":
        return f"Sample, {event['phase']} {event['step']:,}: {_figures(event) or 'saved'}"
    if kind == "done":
        return f"Finished. The model is installed as {event['name']}."
    return event["message"]


def _figures(event: Event) -> str:
    forms = {"loss": "loss {:.4g}", "acc": "ACC {:.1%}", "pesq": "PESQ {:.2f}"}
    return ", ".join(form.format(event[name]) for name, form in forms.items() if name in event)
