from standing_orders import inspect
from tests.support.cli import wire
from warden import orders


def test_a_module_that_fails_is_a_finding_and_the_other_orders_stand(monkeypatch):
    situation = wire()
    monkeypatch.setattr(orders.launcher, "orders", lambda situation: 1 / 0)
    standing = {order.id: order for order in orders.standing(situation)}
    assert "ZeroDivisionError" in str(inspect(standing["orders-launcher"]))
    assert inspect(standing["claude.present"]).ok
