from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ

from apps.project import logs
from apps.project.database import broker_in, database
from apps.project.home import data_folder, secret_key
from apps.project.storage import storages

env = environ.Env()

BASE_DIR = Path(__file__).resolve().parents[2]
# The demo lets anyone in, so whatever else is set, it gets a folder and a database of its own.
DEMO = env.bool("GOESWITH_DEMO", False)
HOME = data_folder("demo" if DEMO else "")
DATABASE_URL, BROKER_URL = ("" if DEMO else env.str(name, "") for name in ("DATABASE_URL", "CELERY_BROKER_URL"))
BUCKET = "" if DEMO else env.str("GOESWITH_STORAGE", "").rstrip("/")

SECRET_KEY = env.str("GOESWITH_SECRET_KEY", "") or secret_key(HOME)
DEBUG = env.bool("GOESWITH_DEBUG", False)
LOGGING = logs.CONFIG

PUBLIC_URL = env.str("GOESWITH_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("GOESWITH_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
# GoesWith speaks plain HTTP, so an https address means that a proxy stands in front, whose headers count.
BEHIND_PROXY = PUBLIC_URL.startswith("https://")
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These checks ask for includeSubDomains and preload, which would force HTTPS on the shop's other sites.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

TEXT_ENCODER = env.str("GOESWITH_TEXT_ENCODER", "sentence-transformers/all-MiniLM-L6-v2")
PICTURE_ENCODER = env.str("GOESWITH_PICTURE_ENCODER", "facebook/dinov2-small")

DATABASES = {"default": database(DATABASE_URL, HOME)}
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
BROKER_URL = BROKER_URL or broker_in(DATABASES["default"])
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.contrib.postgres",
    "django.forms",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "apps.core",
    "apps.jobs",
    "apps.catalog",
    "apps.activity",
    "apps.rules",
    "apps.releases",
    "apps.merchandising",
    "apps.recommend",
    "apps.review",
    "apps.validation",
    "apps.experiments",
    "apps.refresh",
    "apps.exchange",
    "apps.api",
    "apps.library",
    "apps.project",
]

MIDDLEWARE = [
    "apps.project.middleware.storefront_shortcut",
    "apps.project.middleware.content_security_policy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "apps.project.middleware.screens_bulkhead",  # after the static files, since pages need the widget
    "apps.project.middleware.forms_of_bounded_size",
    "apps.project.middleware.no_nul_characters",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "apps.core.toasts.ToastMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "apps.project.urls"
WSGI_APPLICATION = "apps.project.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "apps.project.navigation.frame",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "apps.core.templatetags.components",
                "apps.core.templatetags.charts",
                "apps.catalog.templatetags.products",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

AUTH_USER_MODEL = "core.User"
LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
SESSION_COOKIE_NAME = "goeswith-demo" if DEMO else "goeswith"  # Browsers share cookies between ports.
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # so that a stranger cannot lock a person out
AXES_CLIENT_IP_CALLABLE = "apps.core.clients.address_of"
AXES_LOCKOUT_TEMPLATE = "people/locked_out.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False

REST_FRAMEWORK: dict[str, object] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "apps.api.wire.failure",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "GoesWith",
    "DESCRIPTION": "What goes with each product. Lists in a query are repeated parameters.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"tryItOutEnabled": True, "validatorUrl": None},
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = HOME / "pictures"
MEDIA_URL = "/pictures/"
STORAGES = {
    **storages(BUCKET, HOME),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

TIME_ZONE = env.str("GOESWITH_TIME_ZONE", "UTC")
USE_I18N = False
