"""A catalog of typed Python functions, with no server. Needs OPENAI_API_KEY."""

from datetime import date, timedelta
from typing import Literal

from openai import OpenAI

from toolsearch import Conversation, LocalCatalog, function, namespace


def book_room(arrival: date, nights: int = 1) -> str:
    """Reserve a hotel room.

    Args:
        arrival: The date of the first night.
    """
    return f"Booked until {arrival + timedelta(days=nights)}."


def get_menu(meal: Literal["breakfast", "dinner"]) -> list[str]:
    """List the dishes that the restaurant serves."""
    return ["porridge", "eggs"] if meal == "breakfast" else ["soup", "trout"]


hotel = namespace("hotel", "Rooms and meals.", [book_room, function(get_menu, read_only=True)])
chat = Conversation(OpenAI(), LocalCatalog([hotel]), model="gpt-5.4")
print(chat.run("Book two nights from 5 March 2027. What is for dinner?").output_text)
