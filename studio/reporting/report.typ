// The layout of the PDF. report.py gathers `report`; its strings are shown as they are and never evaluated.
#let report = json(bytes(sys.inputs.text))
#let muted = luma(90)
#let colours = (traced: rgb("#cfe8d5"), content_mismatch: rgb("#fbe3b8"), unknown_user: rgb("#d6e2f3"))

#set document(title: "Watermark examination report")
#set text(size: 10.5pt, hyphenate: false, ligatures: false, overhang: false)
#set page(
  paper: "a4",
  margin: (x: 22mm, y: 22mm),
  footer: context text(8.5pt, muted)[
    Watermark examination report, #report.created_at #h(1fr) Page #counter(page).display("1 of 1", both: true)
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
#let fixed(number, digits: 1) = str(calc.round(number, digits: digits))
// Real superscript characters, so that text copied from the page does not turn 10²¹ into 1021.
#let raised(digit) = "⁰¹²³⁴⁵⁶⁷⁸⁹".clusters().at(int(digit.text))
#let odds(log10-p) = "1 in 10" + str(calc.floor(-log10-p)).replace(regex("\d"), raised)
#let title(verdict) = report.titles.at(verdict)
#let file-name(input) = plain(if input.file == none { "Sound in memory" } else { input.file })
#let facts(..rows) = grid(
  columns: (34mm, 1fr),
  row-gutter: 6.5pt,
  ..rows.pos().filter(row => row != none).map(((name, value)) => (text(muted, name), value)).flatten(),
)
#let given(name, value, form: plain) = if value != none { (name, form(value)) }

#let describe-user(user) = {
  strong(plain(user.id))
  if user.name != "" [ (#plain(user.name))]
  [, enrolled #user.added_at.slice(0, 10)]
  if user.revoked_at != none [, revoked #user.revoked_at.slice(0, 10)]
}

#let timeline(input, picture) = block(breakable: false, {
  let share(seconds) = 100% * calc.min(seconds / input.duration_s, 1)
  let lane(channel) = box(width: 100%, height: 13pt, fill: luma(243), {
    for (row, span) in input.segments.enumerate(start: 1).filter(((_, span)) => span.channel == channel) {
      let bar = box(
        width: share(span.end_s) - share(span.start_s),
        height: 13pt,
        fill: colours.at(span.verdict),
        stroke: 0.5pt,
        align(center + horizon, str(row)),
      )
      place(dx: share(span.start_s), bar)
    }
  })
  let channels = input.segments.map(span => span.channel).dedup().sorted()
  let cells = channels.map(channel => (align(horizon)[Channel #channel], lane(channel))).flatten()
  if picture != none {
    let format = (encoding: "luma8", width: picture.width, height: picture.height)
    let drawn = image(read(picture.file, encoding: none), format: format, width: 100%, height: 32mm, fit: "stretch")
    cells += (box(height: 32mm)[#(picture.top_hz / 1000) kHz #v(1fr) 0], box(stroke: 0.5pt, drawn))
  }
  set text(8.5pt)
  if cells != () {
    let axis = range(5).map(tick => [#fixed(input.duration_s * tick / 4) s]).join(h(1fr))
    grid(columns: (14mm, 1fr), gutter: 4pt, align: (right, left), ..cells, [], axis)
  }
  text(muted, if picture == none [
    No spectrogram is shown: the file was no longer there, unchanged, when this report was written.
  ] else [
    Spectrogram of all channels together, from black at its loudest to white #picture.range_db dB lower.
    It shows the sound, not the mark. #if channels != () [Numbered bars are the spans below.]
  ])
})

#let spans(input) = table(
  columns: (auto, auto, auto, auto, 1fr, auto, auto),
  table.header([Span], [Time], [Channel], [Verdict], [Tag of], [Issued clip], [Bound]),
  ..for (row, span) in input.segments.enumerate(start: 1) {
    (
      [#row],
      [#fixed(span.start_s) to #fixed(span.end_s) s],
      [#span.channel],
      title(span.verdict),
      plain(span.user),
      if span.clip_id != none {
        raw(span.clip_id.slice(0, 8))
        if span.clip_start_s != none [ from #fixed(span.clip_start_s) s]
      },
      odds(span.log10_p),
    )
  },
)

#text(20pt, strong[Watermark examination report])

#facts(
  ("Case", plain(report.case)),
  ("Examiner", plain(report.examiner)),
  ("Written", report.created_at),
  ("Examiner's key", raw(report.public_key)),
)

= Summary
#table(
  columns: (auto, 2fr, auto, 1fr),
  table.header([No.], [File], [Verdict], [Issued to]),
  ..for (number, input) in report.inputs.enumerate(start: 1) {
    ([#number], file-name(input), title(input.verdict), input.users.map(plain).join(linebreak()))
  },
)

#for notice in report.inputs.map(input => input.limit_notice).dedup() {
  if notice != none { par(strong(notice)) }
}

#for (verdict, meaning) in report.inputs.map(input => (input.verdict, input.meaning)).dedup() {
  par(text(9.5pt)[#strong[#title(verdict).] #meaning])
}

= Tool and registry
#let registry = report.registry
#facts(
  ("Tool", report.tool),
  ("Workspace", raw(registry.workspace_id)),
  ("Registry", [Users: #registry.users. Issued clips: #registry.clips. Newest key version: #registry.key_version.]),
  given("Last clip issued", registry.last_issued_at),
  ..registry.models.map(model => ("Model", [#plain(model.name), #raw(model.model_id)])),
)

= Known limits
#list(..report.limits)

= Checking this report
A JSON file of the same name holds these results in full and the SHA-256 of this PDF, and is signed with the
examiner's Ed25519 key. Get the public key from the examiner, not from this page, and run
`trinimark report check REPORT.pdf --public-key KEY.pem`. A character that is invisible or could not be drawn is
shown here by its Unicode number, in the form \[U+200B\]; the JSON has the exact text. Channels are counted from 0.

#pagebreak()
#for (number, (input, view)) in report.inputs.zip(report.views).enumerate(start: 1) {
  // A file stays on one page with its timeline, unless it has too many rows to fit.
  block(breakable: input.segments.len() > 6, above: 2em, {
    heading[File #number: #file-name(input)]
    block(width: 100%, inset: 9pt, radius: 2pt, fill: colours.at(input.verdict, default: luma(238)))[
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
      ..input.registered.map(user => ("Issued to", describe-user(user))),
      given("Mark", input.model, form: model => {
        plain(model)
        if input.bps != none [, #input.bps bits a second]
        if input.key_version != none [, key version #input.key_version]
      }),
      given("Issued clip", input.clip_id, form: id => [#raw(id), #input.origin #input.issued_at]),
      given("Identical to", input.identical_to, form: name => [The issued file #plain(name), byte for byte]),
      given("Note", input.note),
      given("Bits read correctly", view.acc),
      given("False-match bound", input.log10_p, form: log10-p => [
        At most #odds(log10-p). Comparisons that it covers: #input.hypotheses
      ]),
      if input.verdict == "unusable" { ("Examined", "No") } else {
        ("Threshold", if input.limit_notice != none { strong(input.limit_notice) } else [
          A match counts only at a bound under #odds(calc.round(calc.log(input.limit), digits: 6))
        ])
      },
    )
    if input.verdict != "unusable" and input.duration_s not in (none, 0) { timeline(input, view.picture) }
  })
  if input.segments != () { text(9.5pt, spans(input)) }
}
