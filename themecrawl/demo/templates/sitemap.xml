<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{{ site }}/</loc></url>
<url><loc>{{ site }}/themes/</loc></url>
{% for theme in themes %}
<url><loc>{{ site }}{{ theme.path }}</loc></url>
{% endfor %}
{% for story in stories %}
<url><loc>{{ site }}{{ story.path }}</loc><lastmod>{{ story.published.isoformat() }}</lastmod></url>
{% endfor %}
{% for path, _ in oddities %}
<url><loc>{{ site }}{{ path }}</loc></url>
{% endfor %}
</urlset>
