"""A Django project in one file, on the shop's tables."""

import os
import sys
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.core.management import execute_from_command_line
from django.core.wsgi import get_wsgi_application
from django.db import models
from django.http import HttpResponse
from django.urls import path, re_path
from django.views.generic import ListView
from work import select_seven

URL = urlsplit(os.environ["DATABASE_URL"])
TEMPLATES = {"orders": "{% for order in object_list %}{{ order.customer.id }}{% endfor %}"}
settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    MIDDLEWARE=[f"{__name__}.pass_on"],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {"loaders": [("django.template.loaders.locmem.Loader", TEMPLATES)]},
        }
    ],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "HOST": URL.hostname,
            "PORT": URL.port,
            "USER": URL.username,
            "PASSWORD": URL.password,
            "NAME": URL.path[1:],
            "CONN_HEALTH_CHECKS": True,
            "OPTIONS": {"pool": {"min_size": 1, "max_size": 2}},
        }
    },
)
django.setup()


class Customer(models.Model):
    class Meta:
        app_label, db_table = "shop", "customer"


class Order(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)

    class Meta:
        app_label, db_table = "shop", "orders"


class OrderList(ListView):
    queryset = Order.objects.order_by("id")[:3]
    template_name = "orders"


def pass_on(get_response):
    return lambda request: get_response(request)


async def count_orders(request):
    return HttpResponse(await Order.objects.acount())


urlpatterns = [
    path("list", OrderList.as_view()),
    path("count", count_orders),
    re_path("", lambda request: HttpResponse(select_seven())),
]
wsgi, asgi = get_wsgi_application(), get_asgi_application()

if __name__ == "__main__":
    execute_from_command_line(sys.argv)
