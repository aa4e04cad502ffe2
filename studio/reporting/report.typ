// The layout of the PDF. report.py gathers `report`; its strings are shown as they are and never evaluated.
#let report = json(bytes(sys.inputs.text))
#let muted = luma(90)
#let moment(iso) = iso.replace("T", " ").replace("+00:00", " UTC")
#let shortened(words, most) = if words.clusters().len() > most { words.clusters().slice(0, most).join() + "…" } else { words }
#let colours = (traced: rgb("#cfe8d5"), content_mismatch: rgb("#fbe3b8"), unknown_user: rgb("#d6e2f3"))

#set document(title: "Watermark examination report")
#set text(size: 10.5pt, hyphenate: false, ligatures: false, overhang: false)
#set page(
  paper: "a4",
  margin: (x: 22mm, y: 22mm),
  footer: context text(8.5pt, muted)[
    Case #shortened(report.case, 40), written #moment(report.created_at) #h(1fr) Page #counter(page).display("1 of 1", both: true)
  ],
)
#set table(stroke: (_, y) => (bottom: 0.4pt + luma(if y == 0 { 60 } else { 200 })), inset: (x: 6pt, y: 4.5pt))
#show table.cell.where(y: 0): strong
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(13.5pt)
#show raw: set text(8pt)

// Users' text: an unbroken run would otherwise leave the page.
#let plain(value) = {
  show regex("[^\s/]{36,}"): run => run.text.clusters().join(sym.zws)
  value
}
#let fixed(number, digits: 1) = {
  let (whole, part) = (str(calc.round(number, digits: digits)) + ".").split(".").slice(0, 2)
  whole + "." + part + "0" * (digits - part.len())
}
#let seconds(time) = [#fixed(time)~s]
#let grouped(count) = str(count).rev().replace(regex("\d{3}\B"), three => three.text + ",").rev()
#let sentence(words) = words.replace(regex("^[a-z]"), first => upper(first.text))
#let edit = box(polygon(fill: black, (0pt, 0pt), (6pt, 0pt), (3pt, 6pt)))
// Real superscript characters, so that text copied from the page does not turn 10²¹ into 1021.
#let raised(digit) = "⁰¹²³⁴⁵⁶⁷⁸⁹".clusters().at(int(digit.text))
#let odds(log10-p) = "1 in 10" + str(calc.floor(-log10-p)).replace(regex("\d"), raised)
#let tint(verdict) = colours.at(verdict, default: luma(238))
#let page-of(target) = context link(target, str(locate(target).page()))
#let title(verdict) = report.titles.at(verdict)
#let file-name(input) = plain(if input.file == none { "Sound in memory" } else { input.file })
#let facts(..rows) = grid(columns: (34mm, 1fr), row-gutter: 6.5pt, ..{
  let above = none
  for (name, value) in rows.pos().filter(row => row != none) {
    (if name == above [] else { text(muted, name) }, value)
    above = name
  }
})
#let given(name, value, form: plain) = if value != none { (name, form(value)) }

#let describe-user(user) = {
  strong(plain(user.id))
  if user.name != "" [ (#plain(user.name))]
  [, enrolled #user.added_at.slice(0, 10)]
  if user.revoked_at != none [, revoked #user.revoked_at.slice(0, 10)]
}

// Each line of the timeline with its span's number, if it is a span.
#let numbered(lines) = {
  let number = 0
  for line in lines {
    if line.segment != none { number += 1 }
    ((if line.segment != none { number }, line),)
  }
}

#let timeline(input, view) = block(breakable: false, {
  let picture = view.picture
  let share(seconds) = 100% * calc.clamp((seconds - input.start_s) / input.duration_s, 0, 1)
  let lane(name) = box(width: 100%, height: 13pt, fill: luma(243), {
    let lines = numbered(view.lines).filter(((_, line)) => line.lane == name)
    for (number, line) in lines.filter(((number, _)) => number != none) {
      let width = share(line.end_s) - share(line.start_s)
      let names = if line.segment.verdict == "traced" { ([#number: #line.segment.user],) } + ([#number],)
      let label = layout(room => {
        let fitting = names.find(name => measure(name).width + 2pt < room.width)
        box(width: 100%, height: 100%, align(center + horizon, fitting))
      })
      let fill = colours.at(line.segment.verdict)
      place(dx: share(line.start_s), box(width: width, height: 13pt, fill: fill, stroke: 0.5pt, label))
    }
    for (_, line) in lines.filter(((_, line)) => line.is_edit) { place(dx: share(line.start_s) - 3pt, dy: -4pt, edit) }
  })
  let names = view.lines.map(line => line.lane).dedup()
  let cells = names.map(name => (align(horizon, if name == "" [Spans] else { sentence(name) }), lane(name))).flatten()
  if picture != none {
    let format = (encoding: "luma8", width: picture.width, height: picture.height)
    let drawn = image(read(picture.file, encoding: none), format: format, width: 100%, height: 28mm, fit: "stretch")
    cells += (box(height: 28mm)[#(picture.top_hz / 1000) kHz #v(1fr) 0], box({ drawn; place(top, rect(width: 100%, height: 28mm, stroke: 0.5pt)) }))
  }
  set text(8.5pt)
  if cells != () {
    let axis = box(width: 100%, height: 7pt, for (tick, side) in (left, center, center, center, right).enumerate() {
      let shift = 25% * tick - if side == center { 50% } else if side == right { 100% } else { 0% }
      place(dx: 25% * tick, dy: -5pt, line(angle: 90deg, length: 3pt, stroke: 0.5pt))
      place(side, dx: shift, seconds(input.start_s + input.duration_s * tick / 4))
    })
    grid(columns: (auto, 1fr), column-gutter: 5pt, row-gutter: 5pt, align: (right, left), ..cells, [], axis)
  }
  text(muted, if picture == none [
    No spectrogram is shown: this is a selection, or the file was no longer there, unchanged, at the time of writing.
  ] else [
    Spectrogram#if input.tracks.len() > 1 [ of track #picture.track], from black at its loudest to white
    #picture.range_db dB lower. It shows the sound of all channels, not the mark.
  ])
})

#let spans(lines) = {
  let has-lanes = lines.any(line => line.lane != "")
  let row(number, time, lane, ..rest) = (number, time) + if has-lanes { (lane,) } + rest.pos()
  table(
    columns: row(auto, auto, auto, 1fr, auto, auto),
    table.header(..row([Span], [Time], [Where], [What was found], [Content fit], [Bound])),
    ..for (number, line) in numbered(lines) {
      let time = if line.is_edit [at #seconds(line.start_s)] else [#fixed(line.start_s) to #seconds(line.end_s)]
      if line.segment == none {
        row(if line.is_edit { edit }, time, sentence(line.lane), text(if line.is_edit { black } else { muted }, line.text), [], [])
      } else {
        let note = if line.segment.note != none { "note “" + line.segment.note + "”" }
        let details = (line.detail, note).filter(part => part not in (none, "")).join("; ")
        let found = plain(line.text) + if details != none { linebreak() + text(8.5pt, muted, plain(sentence(details))) }
        let fit = if line.segment.agreement != none { fixed(line.segment.agreement, digits: 2) }
        row([#number], time, sentence(line.lane), found, fit, odds(line.segment.log10_p))
      }
    },
  )
}

#text(20pt, strong[Watermark examination report])

#facts(
  ("Case", plain(report.case)),
  ("Examiner", plain(report.examiner)),
  ("Written", moment(report.created_at)),
  ("Examiner's key", raw(report.public_key)),
)

= Summary
#table(
  columns: (auto, 2fr, auto, 1fr, auto),
  table.header([No.], [File], [Verdict], [Issued to], [Page]),
  ..for (number, input) in report.inputs.enumerate(start: 1) {
    let verdict = box(fill: tint(input.verdict), outset: (x: 3pt, y: 2.5pt), radius: 2pt, title(input.verdict))
    ([#number], file-name(input), verdict, input.users.map(plain).join(", "), page-of(label("file-" + str(number))))
  },
)

#for notice in report.inputs.map(input => input.limit_notice).dedup() {
  if notice != none { par(strong(notice)) }
}

#for (verdict, meaning) in report.inputs.map(input => (input.verdict, input.meaning)).dedup() {
  par(text(9.5pt)[#strong[#title(verdict).] #meaning])
}

#text(9.5pt)[Read these with the known limits, on page #page-of(<limits>).]

= Tool and registry
#let registry = report.registry
#facts(
  ("Tool", report.tool),
  ("Workspace", raw(registry.workspace_id)),
  if registry.verify_only { ("Verify-only export", [Signed with #raw(registry.export_signer)]) },
  ("Ledger date", [#moment(registry.ledger_date). Nothing issued later can be traced.]),
  ("Registry", [
    Users: #grouped(registry.users). Issued clips: #grouped(registry.clips). Newest key version: #registry.key_version.
  ]),
  ("Audit log", [Entry #grouped(registry.audit_entries): #raw(registry.audit_digest)]),
  ..registry.models.map(model => ("Model", [#plain(model.name), #raw(model.model_id)])),
)

#for (number, (input, view)) in report.inputs.zip(report.views).enumerate(start: 1) {
  // A file stays on one page with its timeline, unless it has too many rows to fit.
  let rows = input.registered.len() + input.clips.len() + view.lines.map(line => line.lane).dedup().len()
  block(breakable: rows > 16, sticky: view.lines != (), above: 2.4em, {
    [#heading[File #number: #file-name(input)]#label("file-" + str(number))]
    block(width: 100%, inset: 9pt, radius: 2pt, fill: tint(input.verdict))[
      #strong[Finding: #title(input.verdict).] #plain(input.reason)
      // The other verdicts' reasons say already what they do not show.
      #if input.verdict in ("traced", "unusable") { par(input.meaning) }
    ]
    heading(level: 3)[Observations]
    facts(
      given("SHA-256", input.sha256, form: raw),
      given("Format", input.format),
      given("Duration", input.duration_s, form: seconds => [#fixed(seconds, digits: 2) s]),
      given("Damage", input.damage),
      given("Conversions", input.conversions),
      if input.ledger_date != registry.ledger_date { given("Ledger date", input.ledger_date, form: moment) },
      ..input.registered.map(user => ("Issued to", describe-user(user))),
      ..input.clips.map(clip => ("Issued clip", [
        #raw(clip.clip_id), #clip.origin #moment(clip.issued_at)
        #if input.users.len() > 1 [for #plain(clip.user)]
      ])),
      given("Identical to", input.identical_to, form: name => [The issued file #plain(name), byte for byte]),
      if input.segments.len() > 1 {
        let spans = numbered(view.lines).filter(((number, line)) => number != none and line.segment == view.strongest)
        ("Strongest span", [Span #spans.first().first(), which the next lines describe])
      },
      given("Search", view.found_by, form: sentence),
      given("Mark", input.model, form: model => {
        plain(model)
        if input.bps != none [, #input.bps bits a second]
        if input.key_version != none [, key version #input.key_version]
      }),
      given("Note", input.note),
      given("Bits read correctly", view.acc),
      given("False-match bound", input.log10_p, form: log10-p => [
        At most #odds(log10-p). Comparisons that it covers: #grouped(input.hypotheses)
      ]),
      if input.verdict == "unusable" { ("Examined", "No") } else {
        ("Threshold", if input.limit_notice != none { strong(input.limit_notice) } else [
          A match counts only at a bound under #odds(calc.round(calc.log(input.limit), digits: 6))
        ])
      },
    )
    if input.verdict != "unusable" and input.duration_s not in (none, 0) {
      heading(level: 3)[Timeline]
      timeline(input, view)
    }
  })
  if view.lines != () { text(9.5pt, spans(view.lines)) }
}

#pagebreak(weak: true)
= Known limits <limits>
#list(spacing: 1em, ..report.limits)

= Checking this report
A JSON file of the same name holds these results in full and the SHA-256 of this PDF, and is signed with the
examiner's Ed25519 key. Get the public key from the examiner, not from this page, and run
`trinimark report check REPORT.pdf --public-key KEY.pem`. A character that is invisible or could not be drawn is
shown here by its Unicode number, in the form \[U+200B\]; the JSON has the exact text. Tracks and channels are counted from 0.
