"""Doing to the window what a user does."""

import time

from PySide6.QtCore import QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit

LEFT = Qt.MouseButton.LeftButton


def pause(milliseconds):
    """Unlike QTest.qWait, this lets the workers have the interpreter."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition, limit_s=120):
    deadline = time.monotonic() + limit_s
    while not condition():
        assert time.monotonic() < deadline, "The window never got there."
        pause(5)


def settle(window):
    pause(0)
    wait_until(lambda: window.studio.settled and window.compare.settled)
    pause(0)


def click(button):
    assert button.isVisible()
    assert button.isEnabled()
    QTest.mouseClick(button, LEFT)


def press(window, keys):
    window.activateWindow()
    wait_until(window.isActiveWindow)
    QTest.keySequence(window.focusWidget() or window, keys)


def pick(menu, *texts):
    """Follow a path of entries through a menu and its submenus."""
    menu.aboutToShow.emit()
    [action] = [action for action in menu.actions() if action.text().replace("&", "").startswith(texts[0])]
    assert action.isEnabled()
    if texts[1:]:
        pick(action.menu(), *texts[1:])
    else:
        action.trigger()


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = (Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, data, LEFT, Qt.KeyboardModifier.ShiftModifier)
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(300, 300), *how))
    event = QDropEvent(QPointF(300, 300), *how)
    QApplication.sendEvent(window, event)
    assert event.dropAction() == Qt.DropAction.CopyAction


def drag(widget, start_x, end_x):
    y = widget.height() // 2
    QTest.mousePress(widget, LEFT, pos=QPoint(round(start_x), y))
    for step in range(1, 9):
        QTest.mouseMove(widget, QPoint(round(start_x + (end_x - start_x) * step / 8), y))
        pause(5)
    QTest.mouseRelease(widget, LEFT, pos=QPoint(round(end_x), y))


def turn_wheel(plot, notches, *, zoom):
    keys = Qt.KeyboardModifier.ControlModifier if zoom else Qt.KeyboardModifier.NoModifier
    how = (Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(
        plot.viewport(), QWheelEvent(QPointF(200, 20), QPointF(), QPoint(), QPoint(0, 120 * notches), *how)
    )


def select(deck, start_s, end_s):
    plot = deck.rows[0].plot
    drag(plot.viewport(), plot.x_of(start_s), plot.x_of(end_s))


def click_row(table, row):
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center())


def dialog(window):
    [shown] = [each for each in window.findChildren(QDialog) if each.isVisible()]
    return shown


def answer(window, button, **fields):
    """Fill in the open dialog's fields by their names, and press one of its buttons."""
    shown = dialog(window)
    for field in shown.findChildren(QLineEdit):
        if field.accessibleName() in fields:
            field.setText(fields.pop(field.accessibleName()))
    assert not fields
    click(next(each for each in shown.findChildren(QAbstractButton) if each.text().replace("&", "") == button))
    pause(0)


def choose_path(window, path):
    shown = dialog(window)
    assert isinstance(shown, QFileDialog)
    shown.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    shown.accept()
    pause(0)


def message(page):
    return page.banner.message.text() if page.banner.isVisible() else ""
