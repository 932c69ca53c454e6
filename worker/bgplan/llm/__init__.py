"""All that talks to a model provider. It knows nothing of films.

Start at endpoint.py, where `Endpoint.ask` is one call's life: what follows a 429 or any other failure.

errors.py     what a status and an error's body mean, and how long the server asks us to wait
probe.py      tells a call's fault from the provider's, and finds a form of request that the server takes
forms.py      the forms that the probe tries
outages.py    the brake
throttles.py  when a call may start
dialect.py    the request, in the form that the server accepts
transport.py  one HTTP exchange
streams.py    a completion that came in pieces
replies.py    the answer in a completion
"""
